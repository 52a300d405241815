//! Trials of whole commits. They only guide a search, so files that would take a build stay as they are.

use anyhow::Result;

use super::case::{Oracle, Revision};
use super::search::Search;
use super::subject::Seen;

#[derive(Clone, Copy, PartialEq)]
pub enum Tests {
    OfTheCommit,
    Todays,
}

pub async fn seen_at<O: Oracle>(search: &mut Search<'_, '_, O>, commit: &Revision, tests: Tests) -> Result<Seen> {
    let changes = search.study.changes_since(commit)?;
    search.seen(changes.edits(|it| search.is_cheap(&it.edit) && (tests == Tests::OfTheCommit || !it.is_test))).await
}

/// The place of the newest of these commits at which the test passes. They come oldest first.
pub async fn last_good<O: Oracle>(
    search: &mut Search<'_, '_, O>,
    commits: &[Revision],
    tests: Tests,
) -> Result<Option<usize>> {
    if commits.len() > 1 {
        search.study.oracle.announce("Bisecting the commits");
    }
    let (mut low, mut high, mut good) = (0, commits.len(), None);
    while low < high {
        let middle = low.midpoint(high);
        match seen_at(search, &commits[middle], tests).await? {
            Seen::SameFailure => high = middle,
            Seen::Passed => (good, low) = (Some(middle), middle + 1),
            // The test is younger than this commit, or the commit was broken in some other way.
            _ => low = middle + 1,
        }
    }
    Ok(good)
}
