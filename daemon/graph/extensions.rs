//! The functions and properties that a file can name though no class around the name declares them.

use crate::index::{File, Member, Type};
use crate::languages::facts::simple_name;

/// Those at the top level of the file's package, or that it imports.
pub fn top_level<'a>(file: File<'a>, name: &str) -> Vec<Member<'a>> {
    let is_visible = |member: &Member| {
        let package = member.file.package();
        let brings =
            |import: &str| import.rsplit_once('.').is_some_and(|it| it == (package, name) || it == (package, "*"));
        let is_shared = !member.decl.modifiers.is_private && (file.is_test() || !member.file.is_test());
        member.file.id == file.id || is_shared && (package == file.package() || file.imports().any(brings))
    };
    let members = file.snapshot.members_named(name).filter(|member| member.name() == name || member.alias() == name);
    members.filter(|member| member.owner().is_some_and(Type::is_file_class)).filter(is_visible).collect()
}

/// Keeps the extensions of a receiver's type, given by its class or else its name. All of them, if none is.
pub fn extending<'a>(mut members: Vec<Member<'a>>, class: Option<Type>, name: Option<&str>) -> Vec<Member<'a>> {
    members.retain(|member| member.receiver().is_some());
    let family = Vec::from_iter(class.into_iter().flat_map(Type::lineage));
    let fits = |member: &Member| {
        let receiver = member.receiver();
        receiver == name.map(simple_name) || family.iter().any(|class| Some(class.name()) == receiver)
    };
    if members.iter().any(fits) {
        members.retain(fits);
    }
    members
}
