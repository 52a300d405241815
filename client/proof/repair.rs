//! Most hunks do not compile when undone alone. The compiler's errors show which others must go with them.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use autofl::text::pattern;
use regex::Regex;

use super::edit::{Action, Edit};
use super::pool::Pool;
use super::run::CompileError;

const FINE_ROUNDS: u32 = 5;

/// The repairs of one set of hunks.
pub struct Repair<'a> {
    pool: &'a Pool,
    /// How often each error has come, by its file and symbols. One that comes back is sought twice as far.
    seen: HashMap<(String, Vec<String>), u32>,
    rounds: u32,
}

impl<'a> Repair<'a> {
    pub fn new(pool: &'a Pool) -> Self {
        Self { pool, seen: HashMap::new(), rounds: 0 }
    }

    /// Those of `allowed` to add to the set.
    pub fn companions(&mut self, errors: &[CompileError], set: &[usize], allowed: &[usize]) -> Vec<usize> {
        let edit = |at: usize| &self.pool.candidates[at].edit;
        let outside: Vec<_> = allowed.iter().copied().filter(|at| set.binary_search(at).is_err()).collect();
        let (mut declaring, mut by_file) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for &at in &outside {
            declared(edit(at)).into_iter().for_each(|name| declaring.entry(name).or_default().push(at));
            by_file.entry(edit(at).path.as_str()).or_default().push(at);
        }
        let (mut found, mut keys) = (BTreeSet::new(), BTreeSet::new());
        for error in errors {
            let is_moved_there = |it: &&Edit| matches!(&it.action, Action::MoveTo(path) if *path == error.path);
            let path = set.iter().map(|&at| edit(at)).find(is_moved_there).map_or(&error.path, |moved| &moved.path);
            let key = (path.clone(), error.symbols.clone());
            let reach = 1 << self.seen.get(&key).map_or(0, |&times| times.min(16));
            keys.insert(key);

            let undone = set.iter().map(|&at| edit(at)).filter(|it| it.path == *path);
            let (line, is_restored) = line_in_snapshot(error.line.saturating_sub(1), undone);
            let distance = |at: &usize| distance(edit(*at), line);
            let mut nearest = by_file.get(path.as_str()).cloned().unwrap_or_default();
            nearest.sort_by_key(|at| if edit(*at).action == Action::Delete { u32::MAX } else { distance(at) });

            // New code that misses something must go too. Old code needs what was declared then.
            if !is_restored && nearest.first().is_some_and(|at| distance(at) == 0) {
                found.insert(nearest[0]);
                continue;
            }
            let mut offers: Vec<_> = error.symbols.iter().filter_map(|it| declaring.get(it)).flatten().collect();
            let words = BTreeSet::from_iter(error.text.split(|it: char| !it.is_alphanumeric() && it != '_'));
            offers.sort_by_key(|&at| (!words.contains(stem(&edit(*at).path)), edit(*at).path != *path, distance(at)));
            found.extend(nearest.into_iter().take(if offers.is_empty() { reach } else { reach / 4 }));
            found.extend(offers.into_iter().take(reach));
        }
        // A file whose errors will not end is undone whole, which always parses, and a renamed one needs its old names.
        self.rounds += 1;
        for path in BTreeSet::from_iter(keys.iter().map(|(path, _)| path)) {
            let is_renamed = set
                .iter()
                .chain(&outside)
                .any(|&at| edit(at).path == *path && matches!(edit(at).action, Action::MoveTo(_)));
            if is_renamed || self.rounds > FINE_ROUNDS {
                found.extend(by_file.get(path.as_str()).into_iter().flatten());
            }
        }
        keys.into_iter().for_each(|key| *self.seen.entry(key).or_default() += 1);
        found.into_iter().collect()
    }
}

/// The hunk of the set that lies nearest to an error, in its file.
pub fn hunk_at(pool: &Pool, error: &CompileError, set: &[usize]) -> Option<usize> {
    let in_file = || set.iter().map(|&at| (at, &pool.candidates[at].edit)).filter(|(_, edit)| edit.path == error.path);
    let (line, _) = line_in_snapshot(error.line.saturating_sub(1), in_file().map(|(_, edit)| edit));
    in_file().min_by_key(|(_, edit)| distance(edit, line)).map(|(at, _)| at)
}

fn distance(edit: &Edit, line: u32) -> u32 {
    edit.lines.start.saturating_sub(line).max((line + 1).saturating_sub(edit.lines.end))
}

/// The names that an edit seems to bring back: a file's, an import's, or one that follows a type.
fn declared(edit: &Edit) -> BTreeSet<String> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?m)^\s*(?:/?\*|//).*|\b(?:new|return|throw|else)\s+\w+|\bimport .*\.(\w+)|[\w>\]] +(\w+) *[(=;,{<)]|\b(?:class|interface|enum|record) (\w+)|^\s*([A-Z]\w*) *[(,;]",
        )
    });
    match &edit.action {
        Action::Lines(old) => {
            let name = |found: regex::Captures| Some(found.iter().skip(1).flatten().next()?.as_str().to_owned());
            NAME.captures_iter(&String::from_utf8_lossy(old)).filter_map(name).collect()
        }
        Action::Write(_) => BTreeSet::from([stem(&edit.path).into()]),
        Action::MoveTo(old) => BTreeSet::from([stem(old).into()]),
        _ => BTreeSet::new(),
    }
}

fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.split('.').next().unwrap_or(name)
}

/// Where a line of the edited file lies in the snapshot, from 0, and whether it is one that was put back.
fn line_in_snapshot<'a>(mut line: u32, undone: impl Iterator<Item = &'a Edit>) -> (u32, bool) {
    let mut undone: Vec<_> = undone.filter(|edit| matches!(edit.action, Action::Lines(_))).collect();
    undone.sort_by_key(|edit| edit.lines.start);
    for edit in undone.into_iter() {
        let end = edit.lines.start + edit.lines_written();
        if line < edit.lines.start {
            break;
        } else if line < end {
            return (edit.lines.start, true);
        }
        line = line - end + edit.lines.end;
    }
    (line, false)
}
