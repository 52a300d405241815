//! Most hunks do not compile when undone alone. The compiler's errors show which others must go with them.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use autofl::text::pattern;
use regex::Regex;

use super::candidates::Candidate;
use super::scratch::Scratch;
use crate::history::{self, Before, Hunk};

/// Places in the pool to add to the set. Each later round reaches twice as far.
pub fn companions(errors: &str, pool: &[Candidate], set: &[usize], round: u32, scratch: &Scratch) -> Vec<usize> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^(?:.*?\] )?\s*(/.*?\.\w+):\[?(\d+)"));
    static SYMBOL: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"symbol:\s+\w+ (?:<.*>)?(\w+)|(?:method|constructor|for) (?:<.*>)?(\w+)[ (]|(\w+)(?:\(.*\))? (?:has \w+ access|is not public)",
        )
    });
    let (reach, mut found) = (1 << round, BTreeSet::new());
    let outside = || (0..pool.len()).filter(|at| !set.contains(at));
    let places: Vec<_> = PLACE.captures_iter(errors).collect();
    for (at, place) in places.iter().enumerate() {
        let Ok(path) = std::path::Path::new(&place[1]).strip_prefix(&scratch.root) else { continue };
        let in_file = |at: &usize| path == std::path::Path::new(&pool[*at].hunk.path);
        let undone = set.iter().filter(|at| in_file(at)).map(|&at| &pool[at].hunk);
        let (line, is_restored) = todays_line(place[2].parse::<u32>().unwrap_or(1).saturating_sub(1), undone);
        let distance = |at: &usize| {
            pool[*at].hunk.lines.start.saturating_sub(line).max((line + 1).saturating_sub(pool[*at].hunk.lines.end))
        };
        let mut nearest: Vec<_> = outside().filter(in_file).collect();
        nearest.sort_by_key(|at| if pool[*at].hunk.before == Before::NoFile { u32::MAX } else { distance(at) });

        // Old code needs what was declared then. New code that misses something must go too.
        let message =
            &errors[place.get_match().end()..places.get(at + 1).map_or(errors.len(), |next| next.get_match().start())];
        let symbols: Vec<_> =
            SYMBOL.captures_iter(message).filter_map(|it| Some(it.iter().skip(1).flatten().next()?.as_str())).collect();
        let mut declaring: Vec<_> =
            outside().filter(|&at| symbols.iter().any(|symbol| held(&pool[at].hunk, symbol))).collect();
        let is_named = |at: &usize| {
            std::path::Path::new(&pool[*at].hunk.path)
                .file_stem()
                .is_some_and(|it| message.contains(&*it.to_string_lossy()))
        };
        declaring.sort_by_key(|at| (!is_named(at), !in_file(at)));
        let is_in_new_code = !is_restored && nearest.first().is_some_and(|at| distance(at) == 0);
        if is_in_new_code {
            found.insert(nearest[0]);
        } else {
            found.extend(nearest.into_iter().take(if declaring.is_empty() { reach } else { reach / 4 }));
            found.extend(declaring.into_iter().take(reach));
        }
    }
    found.into_iter().collect()
}

/// Whether the text that a hunk replaced has this word.
fn held(hunk: &Hunk, word: &str) -> bool {
    let is_in = |text: &[u8]| {
        text.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').any(|own| own == word.as_bytes())
    };
    match &hunk.before {
        Before::Lines(old) | Before::Deleted(old) => is_in(old),
        Before::Path(old) => is_in(old.as_bytes()),
        _ => false,
    }
}

/// Where a line of the undone file lies today, from 0, and whether it is one that was put back.
fn todays_line<'a>(mut line: u32, undone: impl Iterator<Item = &'a Hunk>) -> (u32, bool) {
    let mut undone: Vec<_> = undone.collect();
    undone.sort_by_key(|hunk| hunk.lines.start);
    for hunk in undone {
        let Before::Lines(old) = &hunk.before else { continue };
        let end = hunk.lines.start + history::lines(old).len() as u32;
        match line {
            _ if line < hunk.lines.start => break,
            _ if line < end => return (hunk.lines.start, true),
            _ => line = line - end + hunk.lines.end,
        }
    }
    (line, false)
}
