//! Tells what a hunk of a source file changed, apart from comments and layout.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::index::File;
use crate::languages::facts::{SourceText, Wording};
use crate::session::{Difference, Hunk};

/// A hunk is read with the code around it, up to so many bytes, to tell comments from code.
const MOST_CONTEXT: u32 = 32 << 10;
/// They open the comments and strings that may span lines. With none, a hunk reads the same alone.
const SPANNING_LINES: [&str; 2] = ["/*", "\"\"\""];

/// One for each hunk. `None` where the code is as it was.
pub fn differences(file: File, hunks: &[Hunk]) -> Result<Vec<Option<Difference>>> {
    let source = file.source()?;
    let members = file.members().flat_map(|it| [it.decl.extent.bytes.start, it.decl.extent.bytes.end]);
    let mut edges: Vec<_> = members.chain(file.types().map(|class| class.decl.extent.bytes.start)).collect();
    edges.extend([0, source.text.len() as u32]);
    edges.sort_unstable();
    let difference = |hunk: &Hunk| {
        let (before, after) = context(&source, &edges, &hunk.lines);
        let added = hunk.overwritten.as_deref().unwrap_or(source.text_of(&hunk.lines));
        let spans_lines = |text: &&str| SPANNING_LINES.iter().any(|mark| text.contains(mark));
        let [before, after] =
            if [before, &hunk.removed, added].iter().any(spans_lines) { [before, after] } else { [""; 2] };
        let [old, new] = [&hunk.removed, added].map(|text| [before, text, after].concat());
        let [mut old, mut new] = [&old, &new].map(|text| file.language().wording(text));
        trim_common(&mut old.names, &mut new.names);
        trim_common(&mut old.texts, &mut new.texts);
        trim_common(&mut old.numbers, &mut new.numbers);
        let turns = unmatched(&old.turns, &new.turns);
        let is_changed = old.digest != new.digest;
        // In a larger edit, a name in lower case is mostly a variable's, which no message knows.
        if hunk.lines.len() > 1 || hunk.removed.lines().count() > 1 {
            [&mut old, &mut new].into_iter().for_each(Wording::drop_plain_names);
        }
        let [old, new] = [old, new].map(|wording| wording.words().map(Box::from).collect());
        is_changed.then_some(Difference { old, new, turns })
    };
    Ok(hunks.iter().map(difference).collect())
}

/// The text before and after some lines, as far as the nearest edges of declarations.
fn context<'a>(source: &'a SourceText, edges: &[u32], lines: &Range<u32>) -> (&'a str, &'a str) {
    let bytes = source.start_of(lines.start)..source.start_of(lines.end);
    let start = edges[edges.partition_point(|&edge| edge <= bytes.start) - 1];
    let end = edges[edges.partition_point(|&edge| edge < bytes.end)];
    if (bytes.start - start) + (end - bytes.end) > MOST_CONTEXT {
        return ("", "");
    }
    (source.slice(&(start..bytes.start)), source.slice(&(bytes.end..end)))
}

/// How many items of either list have no partner in the other.
fn unmatched(old: &[&str], new: &[&str]) -> usize {
    let mut surplus = FxHashMap::<_, isize>::default();
    old.iter().for_each(|it| *surplus.entry(it).or_default() -= 1);
    new.iter().for_each(|it| *surplus.entry(it).or_default() += 1);
    surplus.into_values().map(isize::unsigned_abs).sum()
}

/// Leaves what lies between the first difference and the last.
fn trim_common<T: PartialEq>(a: &mut Vec<T>, b: &mut Vec<T>) {
    let end = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count();
    [&mut *a, &mut *b].into_iter().for_each(|list| list.truncate(list.len() - end));
    let start = a.iter().zip(&*b).take_while(|(a, b)| a == b).count();
    [a, b].into_iter().for_each(|list| drop(list.drain(..start)));
}
