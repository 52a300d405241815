//! Turns a model's edits into the files that they give. Every error is written for the model.

use std::collections::BTreeMap;

use autofl::folders::{is_build_file, is_meant};
use autofl::text::some_of;
use serde::Deserialize;

use crate::builds::Sources;
use crate::history;
use crate::proof::{self, Action, File};
use crate::terminal::excerpt;
use crate::trials::{Snapshot, encoded_like};

const MOST_EDITS: usize = 20;
const FORM: &str = r#"Call it with {"edits": [{"path": "Cart.java", "old_text": "a - b", "new_text": "a + b"}]}."#;

#[derive(Deserialize)]
#[serde(untagged)]
enum Arguments {
    Several { edits: Vec<Edit> },
    One(Edit),
}

#[derive(Deserialize)]
struct Edit {
    path: String,
    #[serde(alias = "old", alias = "old_string")]
    old_text: String,
    #[serde(alias = "new", alias = "new_string")]
    new_text: String,
}

#[derive(Clone)]
pub struct Patch {
    pub edits: Vec<proof::Edit>,
    /// The lines that it adds and removes.
    pub size: usize,
}

pub fn apply(arguments: &str, sources: &Sources, snapshot: &Snapshot) -> Result<Patch, String> {
    let edits = match serde_json::from_str(arguments).map_err(|_| format!("The arguments cannot be read. {FORM}"))? {
        Arguments::Several { edits } => edits,
        Arguments::One(edit) => vec![edit],
    };
    if edits.len() > MOST_EDITS {
        return Err(format!("A patch may have {MOST_EDITS} edits at most."));
    }
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for edit in &edits {
        by_file.entry(main_file(&edit.path, sources)?).or_default().push(edit);
    }
    let mut patch = Patch { edits: Vec::new(), size: 0 };
    for (path, edits) in by_file {
        let File { kind, content } = snapshot.file(path).ok_or_else(|| format!("{path} cannot be read."))?;
        let old = history::as_text(&content).unwrap_or_default();
        let new = edits.into_iter().try_fold(old.to_vec(), |text, edit| edit.apply(&text, path))?;
        let hunks = history::differences(&history::lines(&old), &history::lines(&new));
        patch.size += hunks.iter().map(|hunk| hunk.before.len() + hunk.after.len()).sum::<usize>();
        if *old != new {
            let file = File { kind, content: encoded_like(&content, new).into() };
            patch.edits.push(proof::Edit::of_file(path, Action::Write(file)));
        }
    }
    if patch.edits.is_empty() { Err(format!("That changes nothing. {FORM}")) } else { Ok(patch) }
}

/// Only a file that the index lists can be edited, so no path leads out of the copy.
fn main_file<'a>(written: &str, sources: &'a Sources) -> Result<&'a str, String> {
    let written = written.trim().trim_start_matches("./");
    let exact = sources.files.iter().find(|file| file.path == written);
    let ending = || Vec::from_iter(sources.files.iter().filter(|file| is_meant(&file.path, written)));
    match exact.map_or_else(ending, |file| vec![file])[..] {
        [file] if file.test || is_build_file(&file.path) => {
            Err(format!("{} is not main code, so it cannot be edited.", file.path))
        }
        [file] => Ok(&file.path),
        [] => Err(format!("There is no source file {}. Only main source can be edited.", excerpt(written, 200))),
        ref files => Err(format!("{written} fits several files: {}.", some_of(files.iter().map(|file| &file.path)))),
    }
}

impl Edit {
    /// The new text takes the file's own line endings.
    fn apply(&self, text: &[u8], path: &str) -> Result<Vec<u8>, String> {
        let is_crlf = history::lines(text).first().is_some_and(|line| line.ends_with(b"\r\n"));
        let [old, new] = [&self.old_text, &self.new_text]
            .map(|text| text.replace("\r\n", "\n").replace('\n', if is_crlf { "\r\n" } else { "\n" }));
        let starts = Vec::from_iter((0..text.len()).filter(|&at| text[at..].starts_with(old.as_bytes())));
        match starts[..] {
            [at] => Ok([&text[..at], new.as_bytes(), &text[at + old.len()..]].concat()),
            [] => Err(format!("`{}` is not in {path}. Copy it exactly, without line numbers.", excerpt(&old, 200))),
            _ => Err(format!(
                "`{}` is in {path} {} times. Give more of the text around it.",
                excerpt(&old, 200),
                starts.len()
            )),
        }
    }
}
