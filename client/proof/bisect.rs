//! Finds the newest commit at which the test passes.

use std::path::Path;

use anyhow::Result;
use autofl::folders::is_build_file;

use super::lab::{Engine, Lab};
use super::outcome::Outcome;
use super::undo::Undo;
use crate::history::{Change, Git};

/// Gives it with the commit after it, if there is one. In a worker, today's build files stand in for each commit's.
pub async fn last_good(repo: &Path, base: &str, lab: &mut Lab<'_>) -> Result<Option<(String, Option<String>)>> {
    let listing = Git::at(repo).text(&["rev-list", "--first-parent", "--reverse", &format!("{base}..HEAD")])?;
    let commits: Vec<_> = listing.lines().collect();
    let (mut low, mut high, mut good) = (0, commits.len(), None);
    while low < high {
        let middle = low.midpoint(high);
        let hunks = Change::net(repo, commits[middle])?;
        let wanted = hunks.iter().filter(|hunk| lab.engine == Engine::Build || !is_build_file(&hunk.path));
        let undo = Undo::of(wanted, |path| lab.scratch.today(path));
        match if undo.0.is_empty() { Outcome::Failed(String::new()) } else { lab.outcome(&undo).await? } {
            Outcome::Failed(_) => high = middle,
            Outcome::Passed => (good, low) = (Some(middle), middle + 1),
            // The test is younger than this commit, or the commit does not build.
            _ => low = middle + 1,
        }
    }
    Ok(good.map(|at| (commits[at].into(), commits.get(at + 1).map(|&next| next.into()))))
}
