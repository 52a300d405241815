//! What changed since the tests last passed.

use autofl::folders::is_meant;
use autofl::text::count;
use rustc_hash::FxHashMap;

use super::reply::quoted;
use super::{Outcome, Reply, Scope};
use crate::project::WITHHELD;
use crate::ranking::Shown;
use crate::session::{HunkKind, Session};

const LONGEST_DIFF: usize = 16_000;
const MOST_LINES_A_SIDE: usize = 80;
const MOST_FILES_LISTED: usize = 60;

/// The hunks of the files that `written` means, or of all. Those most tied to the failures come first.
pub fn show(scope: Scope, session: &Session, written: &str) -> Outcome {
    let (hunks, written) = (&session.change.hunks, written.trim());
    let mut wanted = Vec::from_iter(0..hunks.len());
    wanted.retain(|&at| written.is_empty() || is_meant(&hunks[at].path, written));
    if wanted.is_empty() {
        return Ok(match hunks.is_empty() {
            true => Reply::error("No change is known.".into()),
            false => Reply::error(format!("{} has not changed. With no path, all is shown.", quoted(written))),
        });
    }
    let leads = scope.hints().map(|job| job.leads()).transpose()?.unwrap_or_default();
    let likeliest: FxHashMap<_, _> =
        leads.iter().enumerate().rev().flat_map(|(at, lead)| lead.parts.iter().map(move |it| (it.hunk, at))).collect();
    wanted.sort_by_key(|at| likeliest.get(at).copied().unwrap_or(usize::MAX));

    let (mut reply, mut rest, mut last) = (Reply::default(), wanted.iter().map(|&at| &hunks[at]), None);
    reply.line(format!("{} since the tests last passed, the likeliest first:", count(wanted.len(), "hunk")));
    while reply.text.len() < LONGEST_DIFF
        && let Some(hunk) = rest.next()
    {
        if last.replace((&hunk.path, hunk.commit)) != Some((&hunk.path, hunk.commit)) {
            let commit = hunk.commit.map(|at| format!("  in \"{}\"", session.change.commits[at].subject));
            let deleted = if hunk.kind == HunkKind::Deleted { " (deleted)" } else { "" };
            reply.line(format!("+++ {}{deleted}{}", hunk.path, commit.unwrap_or_default()));
        }
        let Some(shown) = Shown::of(session, &hunk.path)? else {
            reply.line(format!("{WITHHELD}."));
            continue;
        };
        reply.line(shown.diff(hunk, &hunk.lines, MOST_LINES_A_SIDE).trim_end());
        reply.shown.push((hunk.path.to_string(), hunk.touched_lines().unwrap_or(1..=1)));
    }
    let mut paths = Vec::from_iter(rest.map(|hunk| &*hunk.path));
    paths.sort_unstable();
    let files = Vec::from_iter(paths.chunk_by(PartialEq::eq));
    if !files.is_empty() {
        reply.line("Not shown; ask for one by its path:");
    }
    files.iter().take(MOST_FILES_LISTED).for_each(|it| reply.line(format!("{}  {}", it[0], count(it.len(), "hunk"))));
    reply.left_out(files.len(), MOST_FILES_LISTED);
    Ok(reply)
}
