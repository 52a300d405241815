//! The ignore rules that apply to a repository from outside its watched folders, so that no event tells of a change.

use std::fs;
use std::path::Path;

use autofl::folders::checkout_of;

use crate::index::git;
use crate::index::store::Stamp;

/// Equal for as long as those rules are. A file that does not exist is left out.
#[derive(Default, PartialEq)]
pub struct OuterRules(Vec<Stamp>);

impl OuterRules {
    pub fn of(root: &Path) -> Self {
        let Some(checkout) = checkout_of(root) else { return Self::default() };
        let above = root.ancestors().skip(1).take_while(|folder| folder.starts_with(checkout));
        let files =
            above.map(|folder| folder.join(".gitignore")).chain([git::folders(checkout)[1].join("info/exclude")]);
        Self(files.filter_map(|file| Some(Stamp::of(&fs::metadata(file).ok()?))).collect())
    }
}
