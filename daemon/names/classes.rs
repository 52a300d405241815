//! Finds the classes that a written path can mean.

use super::choice::{Candidate, Flaws, PER_SLIP, Resolution, Standing, WRONG_CASE};
use super::name::Name;
use super::{library, spelling};
use crate::index::{File, Snapshot, Type, TypeId};
use crate::languages::{file_names, kotlinc};
use crate::session::Session;

const WRONG_PLACE: Flaws = 2;
/// Bounds the recursion on a name such as `Cart$1$1$1`.
const DEEPEST_PATH: usize = 64;

pub fn resolve(snapshot: &Snapshot, session: Option<&Session>, path: &[String]) -> Resolution<TypeId> {
    let candidate = |(class, flaws): (Type, Flaws)| {
        let is_covered = session.is_some_and(|session| class.members().any(|member| session.is_covered(member.id)));
        let standing = Standing { is_field: false, is_uncovered: !is_covered, is_test: class.file.is_test() };
        Candidate { id: class.id, flaws, standing }
    };
    Resolution::among(&named(snapshot, path).into_iter().map(candidate).collect::<Vec<_>>())
}

/// The classes that a member's name gives as its owner. A nested class that does not exist yields to its outer one.
pub fn owning<'a>(snapshot: &'a Snapshot, member: &Name) -> Vec<(Type<'a>, Flaws)> {
    let classes = named(snapshot, member.qualifier());
    match member.qualifier().split_last() {
        Some((_, outer @ [.., class])) if classes.is_empty() && class.starts_with(char::is_uppercase) => {
            let outer_classes = named(snapshot, outer).into_iter().filter(|_| !member.last().starts_with('<'));
            outer_classes.map(|(class, flaws)| (class, flaws + WRONG_PLACE)).collect()
        }
        _ => classes,
    }
}

/// The classes with the path's last name, or failing that a name that it misspells.
pub fn named<'a>(snapshot: &'a Snapshot, path: &[String]) -> Vec<(Type<'a>, Flaws)> {
    let Some((last, outer_path)) = path.split_last() else { return Vec::new() };
    if let Ok(number) = last.parse::<u32>() {
        let anonymous = |(outer, flaws): (Type<'a>, Flaws)| {
            let is_it = |class: &Type| class.name().is_empty() && class.decl.number == number;
            outer.inner_types().find(is_it).map_or((outer, flaws + WRONG_PLACE), |class| (class, flaws))
        };
        let outer_classes = if path.len() <= DEEPEST_PATH { named(snapshot, outer_path) } else { Vec::new() };
        return outer_classes.into_iter().map(anonymous).collect();
    }
    let simple = without_number(last);
    let mut classes: Vec<_> = snapshot.types_named(simple).map(|class| (class, 0)).collect();
    if classes.is_empty() {
        // A file's name stands for its class, and so does its part of a shared class.
        let stem = simple.rsplit(kotlinc::PART).next().map_or(simple, |part| kotlinc::file_stem(part).unwrap_or(part));
        let of_files = files_of(snapshot, stem).flat_map(File::types).filter(|class| class.is_file_class());
        let of_files: Vec<_> = of_files.map(|class| (class, 0)).collect();
        if !of_files.is_empty() {
            return of_files;
        }
        classes = misspelt(snapshot, simple);
        // A library's class is no typo, unless the written package is the repository's own.
        if !classes.is_empty() && library::has_class(snapshot, path) {
            classes.retain(|&(class, _)| !outer_path.is_empty() && misplacement(path, class) == 0);
        }
    }
    let mut is_misplaced = !classes.is_empty();
    for (class, flaws) in &mut classes {
        let misplacement = misplacement(path, *class);
        is_misplaced &= misplacement > 0;
        *flaws += misplacement + usize::from(class.name() != simple) * WRONG_CASE;
    }
    if is_misplaced {
        let is_a_librarys = library::owns_namesake(snapshot, path);
        classes.retain(|(class, _)| !is_a_librarys(class.file));
    }
    classes
}

/// The source files with this name before their extension.
pub fn files_of<'a>(snapshot: &'a Snapshot, stem: &str) -> impl Iterator<Item = File<'a>> {
    file_names(stem).flat_map(|name| snapshot.files_named(&name)).filter(move |file| file.stem() == stem)
}

fn misspelt<'a>(snapshot: &'a Snapshot, written: &str) -> Vec<(Type<'a>, Flaws)> {
    let similar = snapshot.similar_names(written).unwrap_or_default();
    let classes = similar.iter().flat_map(|name| snapshot.types_named(name));
    classes.filter_map(|class| Some((class, PER_SLIP * spelling::slips(written, class.name())?))).collect()
}

/// 0 if the parts before the class's own name are the end of its qualified name or of its file's path.
fn misplacement(path: &[String], class: Type) -> Flaws {
    let qualified = class.qualified_name();
    let names: Vec<_> = qualified.split(['.', '$']).filter(|part| !part.is_empty()).collect();
    let folders: Vec<_> = class.file.path().rsplit_once('.').unwrap_or_default().0.split('/').collect();
    let place = &path[..path.len() - 1];
    let agree =
        |written: &[String], actual: &[&str]| written.iter().rev().zip(actual.iter().rev()).all(|(a, b)| a == b);
    let number_fits =
        path.last().is_some_and(|last| without_number(last) == last || names.last() == Some(&last.as_str()));
    let in_package = path.len() <= names.len() && agree(place, &names[..names.len() - 1]) && number_fits;
    // An absolute path is longer than the file's own.
    let in_folder = folders.len() > 1 && agree(path, &folders);
    if in_package || in_folder {
        return 0;
    }
    WRONG_PLACE + place.iter().filter(|part| !names.iter().any(|name| name.eq_ignore_ascii_case(part))).count()
}

/// javac calls a local class `1Local`.
fn without_number(name: &str) -> &str {
    name.trim_start_matches(|c: char| c.is_ascii_digit())
}
