//! From edits to the files that they give, and back.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::history::{self, LARGEST_TEXT};
use crate::proof::{Action, Edit, File, FileKind};

/// The files that differ after the edits. `None` if one is gone. Of two edits that overlap, the lower is made.
pub fn apply(edits: &[Edit], read: impl Fn(&str) -> Option<File>) -> BTreeMap<String, Option<File>> {
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    edits.iter().for_each(|edit| by_file.entry(edit.path.as_str()).or_default().push(edit));
    let mut files = BTreeMap::new();
    for (mut path, edits) in by_file {
        let mut file = read(path).map(|file| File { content: with_lines(&file.content, &edits).into(), ..file });
        for edit in edits {
            match (&edit.action, &mut file) {
                (Action::Write(new), _) => file = Some(new.clone()),
                (Action::Delete, _) => file = None,
                (Action::MoveTo(other), _) if read(other).is_none() => {
                    files.entry(path.to_owned()).or_insert(None);
                    path = other;
                }
                (Action::SetExecutable(true), Some(file)) => file.kind = FileKind::Executable,
                (Action::SetExecutable(false), Some(file)) => file.kind = FileKind::Plain,
                (Action::SetCrlf(crlf), Some(file)) => file.content = with_endings(&file.content, *crlf).into(),
                _ => {}
            }
        }
        files.insert(path.to_owned(), file);
    }
    files.retain(|path, file| *file != read(path));
    files
}

/// The smallest edits that turn one file into the other.
pub fn between(path: &str, from: Option<File>, to: Option<File>) -> Vec<Edit> {
    match (from, to) {
        (from, to) if from == to => Vec::new(),
        (Some(from), None) => {
            let lines = text_of(&from).map_or(0, |text| history::lines(&text).len() as u32);
            vec![Edit { path: path.into(), lines: 0..lines, action: Action::Delete }]
        }
        (from, Some(to)) => {
            let gives_it = |edits: &Vec<Edit>| apply(edits, |_| from.clone()).get(path) == Some(&Some(to.clone()));
            let fine = from.as_ref().and_then(|from| by_lines(path, from, &to)).filter(gives_it);
            fine.unwrap_or_else(|| vec![Edit::of_file(path, Action::Write(to))])
        }
        (None, None) => Vec::new(),
    }
}

fn by_lines(path: &str, from: &File, to: &File) -> Option<Vec<Edit>> {
    let mut edits = Vec::new();
    if from.kind != to.kind {
        edits.push(Edit::of_file(path, Action::SetExecutable(to.kind == FileKind::Executable)));
    }
    let (from, mut to) = (text_of(from)?, text_of(to)?);
    if let (Some(is_crlf), Some(wanted)) = (has_crlf(&from), has_crlf(&to))
        && is_crlf != wanted
    {
        edits.push(Edit::of_file(path, Action::SetCrlf(wanted)));
        to = with_endings(&to, is_crlf).into();
    }
    let (from, to) = (history::lines(&from), history::lines(&to));
    for hunk in history::exact_differences(&to, &from) {
        let text = to[hunk.before.start as usize..hunk.before.end as usize].concat();
        edits.push(Edit { path: path.into(), lines: hunk.after, action: Action::Lines(text.into()) });
    }
    Some(edits)
}

/// UTF-16 is given as UTF-8.
pub fn text_of(file: &File) -> Option<Cow<'_, [u8]>> {
    history::as_text(&file.content).filter(|_| file.kind != FileKind::Link && file.content.len() as u64 <= LARGEST_TEXT)
}

/// `None` unless all its lines end alike.
pub fn has_crlf(text: &[u8]) -> Option<bool> {
    let lines = history::lines(text);
    let mut endings = lines.iter().filter(|line| line.ends_with(b"\n")).map(|line| line.ends_with(b"\r\n"));
    let first = endings.next()?;
    endings.all(|other| other == first).then_some(first)
}

pub fn with_endings(text: &[u8], crlf: bool) -> Vec<u8> {
    let convert = |line: &[u8]| match line.strip_suffix(b"\n") {
        Some(bare) => [bare.strip_suffix(b"\r").unwrap_or(bare), if crlf { b"\r\n" } else { b"\n" }].concat(),
        None => line.into(),
    };
    history::lines(text).into_iter().flat_map(convert).collect()
}

fn with_lines(bytes: &[u8], edits: &[&Edit]) -> Vec<u8> {
    let mut edits: Vec<_> = edits.iter().filter(|edit| matches!(edit.action, Action::Lines(_))).collect();
    let Some(text) = history::as_text(bytes).filter(|_| !edits.is_empty()) else { return bytes.into() };
    edits.sort_by_key(|edit| std::cmp::Reverse((edit.lines.start, edit.lines.end)));
    edits.dedup();
    let (mut lines, mut end) = (history::lines(&text), usize::MAX);
    for edit in edits {
        let range = edit.lines.start as usize..edit.lines.end as usize;
        if range.end <= end.min(lines.len()) {
            end = range.start;
            lines.splice(range, history::lines(edit.text()));
        }
    }
    let mut edited = Vec::new();
    for line in lines {
        // A last line with no ending may now have others after it.
        if edited.last().is_some_and(|&last| last != b'\n') {
            edited.push(b'\n');
        }
        edited.extend(line);
    }
    encoded_like(bytes, edited)
}

/// The reverse of `history::as_text`, for a changed text of this file.
pub fn encoded_like(file: &[u8], mut text: Vec<u8>) -> Vec<u8> {
    let to_bytes = match file {
        [0xff, 0xfe, ..] => u16::to_le_bytes,
        [0xfe, 0xff, ..] => u16::to_be_bytes,
        _ => return text,
    };
    // Reading it has made every line end in LF.
    if file.windows(4).any(|pair| pair == [to_bytes(13), to_bytes(10)].concat()) {
        text = with_endings(&text, true);
    }
    format!("\u{feff}{}", String::from_utf8_lossy(&text)).encode_utf16().flat_map(to_bytes).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_edits_between_two_files_give_one_from_the_other_line_by_line() {
        let mut random = fastrand::Rng::with_seed(20);
        let mut file = |utf16: bool| {
            let ending = if random.bool() && !utf16 { "\n" } else { "\r\n" };
            let lines: Vec<_> = (0..12).filter(|_| random.u8(..5) > 0).map(|line| format!("line {line}")).collect();
            let text = lines.join(ending) + if random.bool() { ending } else { "" };
            let content = if utf16 { encoded_like(&[0xff, 0xfe], text.into()) } else { text.into() };
            File { kind: if random.bool() { FileKind::Plain } else { FileKind::Executable }, content: content.into() }
        };
        for round in 0..500 {
            let (from, to) = (file(round % 5 == 0), file(round % 5 == 0));
            let edits = between("a", Some(from.clone()), Some(to.clone()));
            assert!(edits.iter().all(|edit| !matches!(edit.action, Action::Write(_))), "{from:?} {to:?}");
            assert_eq!(apply(&edits, |_| Some(from.clone())).remove("a").unwrap_or(Some(from)), Some(to));
        }
    }
}
