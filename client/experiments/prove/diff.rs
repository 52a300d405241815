//! Hunks as people are shown them: what the change did, so the reverse of the edits that undo it.

use std::slice;

use autofl::secrets::masked;
use autofl::text::{decode, first_chars};

use crate::history;
use crate::proof::{Action, Edit};
use crate::trials::Trials;

const MOST_LINES_A_SIDE: usize = 30;
const MOST_HUNKS_SHOWN: usize = 20;

pub fn shown(edits: &[&Edit], trials: &Trials) -> String {
    let tracked = history::tracked(&trials.snapshot.original, edits.iter().map(|edit| edit.path.as_str()));
    let mut diff = String::new();
    for edit in edits.iter().take(MOST_HUNKS_SHOWN) {
        let is_source = trials.real.sources.has(&edit.path);
        diff += &format!("@@ {}:{} @@", edit.path.replace('\n', " "), edit.named_lines().0);
        diff += &match &edit.action {
            Action::Lines(_) if is_source || tracked.contains(&edit.path) => lines(edit, trials, is_source),
            Action::Write(_) if trials.snapshot.file(&edit.path).is_none() => " the file was deleted\n".into(),
            Action::Lines(_) | Action::Write(_) => " the file changed\n".into(),
            Action::Delete => " the file was added\n".into(),
            Action::MoveTo(old) => format!(" the file was renamed from {old}\n"),
            Action::SetExecutable(true) => " the file is no longer executable\n".into(),
            Action::SetExecutable(false) => " the file was made executable\n".into(),
            Action::SetCrlf(true) => " its line ends changed from CRLF to LF\n".into(),
            Action::SetCrlf(false) => " its line ends changed from LF to CRLF\n".into(),
        };
    }
    diff
}

/// Each side is masked as a whole file, since the key of a secret may be on another line.
fn lines(edit: &Edit, trials: &Trials, is_source: bool) -> String {
    let old = trials.snapshot.edited(slice::from_ref(edit)).into_values().flatten().next();
    let sides = [('-', old, edit.lines_written() as usize), ('+', trials.snapshot.file(&edit.path), edit.lines.len())];
    let mut diff = String::from("\n");
    for (sign, file, length) in sides {
        let text = file.map(|file| decode(&file.content)).unwrap_or_default();
        let text = if is_source { text } else { masked(&text) };
        for line in text.lines().skip(edit.lines.start as usize).take(length.min(MOST_LINES_A_SIDE)) {
            diff += &format!("{sign}{}\n", first_chars(line, 400));
        }
        if length > MOST_LINES_A_SIDE {
            diff += &format!("{sign}… {} more\n", length - MOST_LINES_A_SIDE);
        }
    }
    diff
}
