//! Recognises the names of code outside the repository, which must not be taken for look-alikes inside it.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::index::{File, Snapshot};

const PLATFORM_PACKAGES: [&str; 8] = ["java", "javax", "jakarta", "jdk", "sun", "junit", "org.junit", "org.mockito"];

static CLASSES: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| include_str!("library_classes.txt").split_whitespace().collect());
static METHODS: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| include_str!("library_methods.txt").split_whitespace().collect());

/// Whether so many libraries have a method of this name that the name alone points nowhere.
pub fn is_common_method(name: &str) -> bool {
    METHODS.contains(name)
}

pub fn is_well_known(class: &str) -> bool {
    CLASSES.contains(class)
}

/// Whether a class that the repository does not declare is a real one: well known, or imported by some file.
pub fn has_class(snapshot: &Snapshot, path: &[String]) -> bool {
    let Some(class) = path.iter().find(|part| part.starts_with(char::is_uppercase)).or(path.last()) else {
        return false;
    };
    if is_well_known(class) || is_in_platform(&path.join(".")) {
        return true;
    }
    is_imported(snapshot, class, |_| true)
}

/// Whether a class's written package is a library's, though a file of the repository has a class of that name.
pub fn owns_namesake(path: &[String], namesake: File) -> bool {
    let (written, Some(class)) = (path.join("."), path.last()) else { return false };
    is_in_platform(&written) && !is_in_platform(namesake.package())
        || namesake.snapshot.type_qualified(&written, "").is_none()
            && is_imported(namesake.snapshot, class, |import| import == written)
}

fn is_in_platform(name: &str) -> bool {
    PLATFORM_PACKAGES.iter().any(|package| name.strip_prefix(package).is_some_and(|rest| rest.starts_with('.')))
}

fn is_imported(snapshot: &Snapshot, class: &str, is_wanted: impl Fn(&str) -> bool) -> bool {
    let imports = |file: &File| {
        let mut imports = file.symbols().list(file.symbols().imports);
        imports.any(|import| crate::java::simple_name(import) == class && is_wanted(import))
    };
    snapshot.files_mentioning(&[class]).unwrap_or_default().iter().any(imports)
}
