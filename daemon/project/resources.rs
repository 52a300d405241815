//! What a file that is not source is for, and the resources of some modules.

use std::path::Path;

use autofl::folders::{has_extension, is_build_file};
use autofl::secrets::masked;

use super::{joined, read};
use crate::languages::facts::SourceText;

const MOST_RESOURCES: usize = 2000;
const MOST_BYTES: usize = 8 << 20;
const PROSE: [&str; 6] = ["md", "adoc", "rst", "png", "svg", "jpg"];
const PROSE_NAMES: [&str; 6] = ["README", "LICENSE", "NOTICE", "CHANGE", "CODEOWNERS", "AUTHORS"];

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Build,
    /// On a class path, or otherwise among a module's sources.
    Resource,
    /// For people.
    Prose,
    Other,
}

impl Role {
    pub fn of(path: &str) -> Self {
        let name = path.rsplit('/').next().unwrap_or(path);
        match () {
            () if is_build_file(path) => Self::Build,
            () if resource_name(path) != path && !path.contains("src/site/") && !name.starts_with("README") => {
                Self::Resource
            }
            () if has_extension(Path::new(path), &PROSE) || PROSE_NAMES.iter().any(|it| name.starts_with(it)) => {
                Self::Prose
            }
            () => Self::Other,
        }
    }
}

/// Its path below `resources`, or below a folder such as `src/main/webapp`. Else the whole path.
pub fn resource_name(path: &str) -> &str {
    let below = |folder: &str| path.strip_prefix(&folder[1..]).or(path.split_once(folder).map(|(_, rest)| rest));
    below("/resources/").or_else(|| below("/src/")?.splitn(3, '/').last()).unwrap_or(path)
}

pub struct Resource {
    pub path: String,
    /// Masked.
    pub source: SourceText,
}

/// The text files in each module's `src/*/resources` and `src/*/webapp`, as far as the limits go.
pub fn resources_of<'a>(repo: &Path, modules: impl Iterator<Item = &'a str>) -> Vec<Resource> {
    let sets = modules.flat_map(|module| repo.join(joined(module, "src")).read_dir().into_iter().flatten().flatten());
    let mut folders: Vec<_> = sets.flat_map(|set| ["resources", "webapp"].map(|name| set.path().join(name))).collect();
    folders.sort_by_key(|folder| (!folder.to_string_lossy().contains("/main/"), folder.clone()));
    let files = folders.iter().flat_map(|folder| ignore::WalkBuilder::new(folder).sort_by_file_name(Ord::cmp).build());
    let paths = files.flatten().filter_map(|entry| Some(entry.path().strip_prefix(repo).ok()?.to_str()?.to_owned()));
    let mut bytes = 0;
    let texts =
        paths.take(MOST_RESOURCES).filter_map(|path| Some((read(repo, &path)?, path))).take_while(|(text, _)| {
            bytes += text.len();
            bytes <= MOST_BYTES
        });
    texts.map(|(text, path)| Resource { path, source: SourceText::new(masked(&text)) }).collect()
}
