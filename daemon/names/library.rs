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
    is_well_known(class) || is_in_platform(&path.join(".")) || snapshot.imports_of(class).next().is_some()
}

/// Tells whether a class's written package is a library's, though a file of the repository has a class of that name.
pub fn owns_namesake(snapshot: &Snapshot, path: &[String]) -> impl Fn(File) -> bool {
    let written = path.join(".");
    let is_imported = |class: &String| snapshot.imports_of(class).any(|import| import == written);
    let is_foreign = snapshot.type_qualified(&written, "").is_none() && path.last().is_some_and(is_imported);
    move |namesake| is_foreign || is_in_platform(&written) && !is_in_platform(namesake.package())
}

fn is_in_platform(name: &str) -> bool {
    PLATFORM_PACKAGES.iter().any(|package| name.strip_prefix(package).is_some_and(|rest| rest.starts_with('.')))
}
