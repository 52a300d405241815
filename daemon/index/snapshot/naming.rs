//! The names of a file and of its types.

use super::FileEntry;
use crate::languages::facts::TypeKind;

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn type_name(entry: &FileEntry, index: u32) -> &str {
    let decl = &entry.symbols.types[index as usize];
    match entry.symbols.name(decl.name) {
        "" if decl.kind != TypeKind::Anonymous => &entry.file_class,
        name => name,
    }
}

pub fn qualified_name(entry: &FileEntry, index: u32, separator: char) -> String {
    let decl = &entry.symbols.types[index as usize];
    let name = type_name(entry, index);
    match (decl.outer, entry.symbols.name(entry.symbols.package)) {
        (Some(outer), _) if decl.number > 0 => {
            format!("{}${}{name}", qualified_name(entry, outer, separator), decl.number)
        }
        (Some(outer), _) => format!("{}{separator}{name}", qualified_name(entry, outer, separator)),
        (None, "") => name.to_owned(),
        (None, package) => format!("{package}.{name}"),
    }
}

pub fn file_stem(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or(path, |(stem, _)| stem)
}
