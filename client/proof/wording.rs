//! A verdict in words, and the proven hunks as people are shown them.

use std::collections::BTreeSet;

use autofl::secrets::masked;
use autofl::text::{count, decode, first_chars};
use autofl::v1::{Method, Place, ProofVerdict};

use super::lab::Lab;
use super::outcome::Test;
use super::scratch::Scratch;
use super::undo::Undo;
use crate::daemon::Session;
use crate::history::{self, Base, Before, Hunk};

const MOST_LINES_A_SIDE: usize = 30;
const MOST_HUNKS_SHOWN: usize = 20;

pub fn already_failing(test: &Test, base: &Base, is_test_new: bool) -> String {
    let base = format!("{} ({})", base.name, &base.commit[..7]);
    match is_test_new {
        true => {
            format!("{test} is new, and fails in the same way on the code of {base}: the bug is older than the test.")
        }
        false => format!("{test} fails in the same way at {base}. Give an earlier commit to --since."),
    }
}

/// The first hunk is the likeliest. `declaration` is the test's.
pub fn record_change(lab: &Lab, session: &Session, hunks: &[Hunk], declaration: Option<&Method>) {
    let (journal, test, change) = (lab.journal, &lab.test, &session.inputs.change);
    let commits = BTreeSet::from_iter(hunks.iter().map(|hunk| hunk.commit));
    let commit = hunks[0].commit.map(|at| change.commits[at as usize].clone());
    let lines = |hunk: &Hunk| {
        if let Before::Lines(old) = &hunk.before { Some(history::lines(old).len().max(hunk.lines.len())) } else { None }
    };
    let (what, it) = match (hunks.iter().map(lines).sum::<Option<usize>>(), hunks.len()) {
        (Some(1), _) => ("this line".into(), "it"),
        (Some(lines), _) => (format!("these {lines} lines"), "them"),
        (None, 1) => ("this change".into(), "it"),
        (None, hunks) => (format!("these {hunks} changes"), "them"),
    };
    let from = match &commit {
        _ if commits.len() > 1 => format!("from {}", count(commits.len(), "commit")),
        Some(commit) => format!("from commit {}", &commit.id[..7]),
        None => "in no commit of its own".into(),
    };
    let from = if commit.is_none() && change.commits.is_empty() { "not yet committed".into() } else { from };
    journal
        .decide(ProofVerdict::Change, format!("{test} fails because of {what}, {from}. With {it} put back it passes."));

    let is_in_test = |hunk: &&Hunk| {
        declaration
            .is_some_and(|it| it.path == hunk.path && it.start_line <= hunk.lines.end && hunk.lines.start < it.end_line)
    };
    let is_all_of_test =
        |hunk: &Hunk| declaration.is_some_and(|it| hunk.lines.start < it.start_line && it.end_line <= hunk.lines.end);
    if hunks.iter().any(|hunk| is_in_test(&hunk)) {
        journal.note("The test itself changed. No undoing of other code that was tried makes it pass.");
    } else if let Some(hunk) = change.hunks.iter().filter(is_in_test).max_by_key(|hunk| is_all_of_test(hunk)) {
        journal.note(format!(
            "The test itself {} since the base.",
            if is_all_of_test(hunk) { "is new" } else { "has changed" }
        ));
    }

    let mut in_order: Vec<_> = hunks.iter().collect();
    in_order.sort_by_key(|hunk| (&hunk.path, hunk.lines.start));
    let tracked = history::tracked(session.workspace.root(), hunks.iter().map(|hunk| hunk.path.as_str()));
    let mut finding = journal.finding.borrow_mut();
    finding.diff = in_order
        .iter()
        .take(MOST_HUNKS_SHOWN)
        .map(|hunk| {
            shown(
                hunk,
                &lab.scratch,
                lab.sources.files.iter().any(|file| file.path == hunk.path),
                tracked.contains(&hunk.path),
            )
        })
        .collect();
    let place = |hunk: &&Hunk| Place {
        path: hunk.path.clone(),
        start_line: hunk.named_lines().0,
        end_line: hunk.named_lines().1,
    };
    (finding.proof.undo, finding.proof.commit) = (in_order.iter().map(place).collect(), commit);
}

fn shown(hunk: &Hunk, scratch: &Scratch, is_source: bool, is_tracked: bool) -> String {
    let head = format!("@@ {}:{} @@", hunk.path.replace('\n', " "), hunk.named_lines().0);

    let old_count = match &hunk.before {
        Before::Lines(old) if is_tracked || is_source => history::lines(old).len(),
        Before::Lines(_) | Before::Opaque(_) => return format!("{head} the file changed\n"),
        Before::NoFile => return format!("{head} the file was added\n"),
        Before::Deleted(_) => return format!("{head} the file was deleted\n"),
        Before::Path(old) => return format!("{head} the file was renamed from {old}\n"),
    };
    let old = Undo::of([hunk].into_iter(), |path| scratch.today(path)).0.into_values().flatten().next();
    let mut diff = head + "\n";
    for (sign, bytes, length) in [('-', old, old_count), ('+', scratch.today(&hunk.path), hunk.lines.len())] {
        let text = decode(&bytes.unwrap_or_default());
        let text = if is_source { text } else { masked(&text) };
        let lines = text.lines().skip(hunk.lines.start as usize).take(length.min(MOST_LINES_A_SIDE));
        diff.extend(lines.map(|line| format!("{sign}{}\n", first_chars(line, 400))));
        diff.extend((length > MOST_LINES_A_SIDE).then(|| format!("{sign}… {} more\n", length - MOST_LINES_A_SIDE)));
    }
    diff
}
