//! In a large change most hunks need others to compile. The bodies of methods seldom do, so they are tried by themselves.

use anyhow::Result;

use super::case::Oracle;
use super::pool::{Grain, Pool};
use super::repair::hunk_at;
use super::run::Trouble;
use super::search::Search;
use super::subject::{Seen, Why};

const MOST_ROUNDS: usize = 6;
/// Trying them one by one may cost so many builds.
const BUILDS_FOR_SINGLES: u32 = 2;

/// Some of the set that make the test pass under today's declarations. Only methods that it ran are undone.
pub async fn passing<O: Oracle>(
    search: &mut Search<'_, '_, O>,
    pool: &Pool,
    set: &[usize],
) -> Result<Option<Vec<usize>>> {
    let may_matter = |at: &usize| {
        let candidate = &pool.candidates[*at];
        candidate.is_in_body && !candidate.is_test && !search.study.oracle.is_idle(candidate)
    };
    let mut bodies = pool.groups(set, Grain::Member);
    bodies.retain(|body| body.iter().all(may_matter));
    for _ in 0..MOST_ROUNDS {
        let mut all = bodies.concat();
        all.sort_unstable();
        match search.seen(pool.edits(&all)).await? {
            Seen::Passed => return Ok(Some(all)),
            Seen::NotRun(Why::Trouble(Trouble::DoesNotCompile(errors))) => {
                let broken: Vec<_> = errors.iter().filter_map(|error| hunk_at(pool, error, &all)).collect();
                bodies.retain(|body| body.iter().all(|at| !broken.contains(at)));
            }
            _ => break,
        }
    }
    // Together they may be a program that does not work at all.
    let limit = search.study.spent + search.study.build_time() * BUILDS_FOR_SINGLES;
    for body in bodies {
        if search.study.spent < limit && search.seen(pool.edits(&body)).await? == Seen::Passed {
            return Ok(Some(body));
        }
    }
    Ok(None)
}
