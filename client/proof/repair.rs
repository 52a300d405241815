//! Most hunks do not compile when undone alone. The compiler's errors show which others must go with them.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use autofl::text::pattern;
use regex::Regex;

use super::candidates::Candidate;
use super::scratch::Scratch;
use crate::history::{self, Before, Hunk};

/// The repairs of one set of hunks.
#[derive(Default)]
pub struct Repair {
    /// How often each error has come, by its file and message. One that comes back is sought twice as far.
    seen: HashMap<(PathBuf, String), u32>,
}

impl Repair {
    /// Places in the pool to add to the set.
    pub fn companions(&mut self, errors: &str, pool: &[Candidate], set: &[usize], scratch: &Scratch) -> Vec<usize> {
        static PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^(?:.*?\] )?\s*(/.*?\.\w+):\[?(\d+)"));
        static SYMBOL: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"symbol:\s+\w+ (?:<.*>)?(\w+)|(?:method|constructor|for) (?:<.*>)?(\w+)[ (]|(\w+)(?:\(.*\))? (?:has \w+ access|is not public)",
            )
        });
        let (mut found, mut now) = (BTreeSet::new(), BTreeSet::new());
        let inside = BTreeSet::from_iter(set);
        let outside = Vec::from_iter((0..pool.len()).filter(|at| !inside.contains(at)));
        let mut declaring = HashMap::<_, Vec<_>>::new();
        for &at in &outside {
            declared(&pool[at].hunk).into_iter().for_each(|name| declaring.entry(name).or_default().push(at));
        }
        let places: Vec<_> = PLACE.captures_iter(errors).collect();
        for (at, place) in places.iter().enumerate() {
            let Ok(path) = Path::new(&place[1]).strip_prefix(&scratch.root) else { continue };
            let end = places.get(at + 1).map_or(errors.len(), |next| next.get_match().start());
            let message = &errors[place.get_match().end()..end];
            let error = (path.to_owned(), message.to_owned());
            let reach = 1 << self.seen.get(&error).map_or(0, |&times| times.min(16));
            now.insert(error);

            let in_file = |at: &usize| path == Path::new(&pool[*at].hunk.path);
            let undone = set.iter().filter(|at| in_file(at)).map(|&at| &pool[at].hunk);
            let (line, is_restored) = todays_line(place[2].parse::<u32>().unwrap_or(1).saturating_sub(1), undone);
            let distance = |at: &usize| {
                let lines = &pool[*at].hunk.lines;
                lines.start.saturating_sub(line).max((line + 1).saturating_sub(lines.end))
            };
            let mut nearest: Vec<_> = outside.iter().copied().filter(in_file).collect();
            nearest.sort_by_key(|at| if pool[*at].hunk.before == Before::NoFile { u32::MAX } else { distance(at) });

            // New code that misses something must go too. Old code needs what was declared then.
            if !is_restored && nearest.first().is_some_and(|at| distance(at) == 0) {
                found.insert(nearest[0]);
                continue;
            }
            let symbols = SYMBOL.captures_iter(message).filter_map(|it| it.iter().skip(1).flatten().next());
            let mut offers = Vec::from_iter(symbols.filter_map(|it| declaring.get(it.as_str())).flatten().copied());
            let words = BTreeSet::from_iter(message.split(|it: char| !it.is_alphanumeric() && it != '_'));
            let is_named = |at: &usize| stem(&pool[*at].hunk.path).is_some_and(|it| words.contains(it));
            offers.sort_by_key(|at| (!is_named(at), !in_file(at), distance(at)));
            found.extend(nearest.into_iter().take(if offers.is_empty() { reach } else { reach / 4 }));
            found.extend(offers.into_iter().take(reach));
        }
        now.into_iter().for_each(|error| *self.seen.entry(error).or_default() += 1);
        found.into_iter().collect()
    }
}

/// The names that undoing a hunk seems to bring back: a file's, an import's, or one that follows a type.
fn declared(hunk: &Hunk) -> BTreeSet<String> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?m)^\s*(?:/?\*|//).*|\b(?:new|return|throw|else)\s+\w+|\bimport .*\.(\w+)|[\w>\]] +(\w+) *[(=;,{<)]|\b(?:class|interface|enum|record) (\w+)|^\s*([A-Z]\w*) *[(,;]",
        )
    });
    match &hunk.before {
        Before::Lines(old) => {
            let old = String::from_utf8_lossy(old);
            NAME.captures_iter(&old)
                .filter_map(|it| Some(it.iter().skip(1).flatten().next()?.as_str().into()))
                .collect()
        }
        Before::Deleted(_) => stem(&hunk.path).into_iter().map(String::from).collect(),
        Before::Path(old) => stem(old).into_iter().map(String::from).collect(),
        _ => BTreeSet::new(),
    }
}

fn stem(path: &str) -> Option<&str> {
    Path::new(path).file_stem()?.to_str()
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
