//! Where to look for the hunks at fault, the cheap and likely places first.

use std::collections::BTreeMap;

use anyhow::Result;
use autofl::text::{first_chars, some_of};

use super::bodies;
use super::case::{Candidate, Oracle, Revision, Span};
use super::commits::{self, Tests};
use super::experiment::Fidelity;
use super::finding::{Note, Tally, Verdict};
use super::pool::{Grain, Pool};
use super::search::{MOST_REPAIRS_OF_A_GUESS, Search, quickest_fidelity};
use super::study::Study;
use super::subject::{Seen, Why};

/// So many of the likeliest members are tried before anything else, unless that takes longer than a build.
const MOST_GUESSES: usize = 8;
const FEWEST_GUESSES: usize = 3;
const MOST_HUNKS_WORTH_READING: usize = 20;

/// A set of a pool's hunks with which the test has passed.
pub struct Found {
    pub pool: Pool,
    pub set: Vec<usize>,
}

impl Found {
    pub fn candidates(&self) -> Vec<Candidate> {
        self.set.iter().map(|&at| self.pool.candidates[at].clone()).collect()
    }
}

pub async fn find<O: Oracle>(search: &mut Search<'_, '_, O>, span: &Span) -> Result<Option<Found>> {
    // One quick trial may show that no guess is worth a build.
    let mut only_cheap = false;
    if span.guesses.iter().any(|guess| !search.is_cheap(&guess.edit)) {
        only_cheap = commits::seen_at(search, &span.base, Tests::OfTheCommit).await? == Seen::Passed;
    }
    if let Some(found) = guess(search, span, only_cheap).await? {
        return Ok(Some(found));
    }
    if let Some(good) = commits::last_good(search, &span.commits, Tests::OfTheCommit).await?
        && let Some(found) = undo_all_since(search, &span.commits[good], span.commits.get(good + 1)).await?
    {
        return Ok(Some(found));
    }
    undo_all_since(search, &span.base, None).await
}

/// Warm trials cost little, and give the user something to read while the base is built.
pub async fn guess_while_warm<O: Oracle>(study: &mut Study<'_, O>, span: &Span) -> Result<Option<Found>> {
    if quickest_fidelity(study).await? != Fidelity::Warm {
        return Ok(None);
    }
    guess(&mut Search::new(study, Fidelity::Warm, Vec::new()), span, true).await
}

/// Undoes what one commit did to one member, for each of the likeliest.
async fn guess<O: Oracle>(search: &mut Search<'_, '_, O>, span: &Span, only_cheap: bool) -> Result<Option<Found>> {
    search.study.oracle.announce("Undoing the likeliest hunks");
    let (guesses, mut by_commit) = (&span.guesses, BTreeMap::<_, Vec<_>>::new());
    for (rank, guess) in guesses.iter().enumerate() {
        by_commit.entry(guess.commit.as_ref().map(|it| &it.0)).or_default().push(rank);
    }
    let mut pools: Vec<_> = by_commit
        .into_values()
        .map(|ranks| (Pool::new(ranks.iter().map(|&rank| guesses[rank].clone()).collect()), ranks))
        .collect();
    let mut members = Vec::new();
    for (at, (pool, ranks)) in pools.iter().enumerate() {
        let may_matter =
            |at: &usize| !pool.candidates[*at].is_test && !search.study.oracle.is_idle(&pool.candidates[*at]);
        let is_likely = |member: &Vec<usize>| member.iter().any(may_matter);
        let all = pool.groups(&pool.places(|_| true), Grain::Member).into_iter().filter(is_likely);
        members.extend(all.map(|member| (ranks[member[0]], at, member)));
    }
    members.sort();
    members.truncate(MOST_GUESSES);
    // One that takes a build waits for the quick ones, unless it leads.
    members.sort_by_key(|(rank, ..)| *rank > 0 && !search.is_cheap(&guesses[*rank].edit));

    let (start, mut ruled_out) = (search.study.spent, 0);
    for (tried, (_, at, member)) in members.into_iter().enumerate() {
        let pool = &pools[at].0;
        if tried >= FEWEST_GUESSES && search.study.spent - start > search.study.build_time() {
            break;
        }
        if only_cheap && !pool.edits(&member).iter().all(|edit| search.is_cheap(edit)) {
            continue;
        }
        let companions = pool.groups(&pool.places(|it| search.is_cheap(&it.edit)), Grain::Member);
        let usual = std::mem::replace(&mut search.most_repairs, MOST_REPAIRS_OF_A_GUESS);
        let (seen, set) = search.repaired(pool, member, &companions).await?;
        search.most_repairs = usual;
        if seen == Seen::Passed {
            return narrowed(search, pools.swap_remove(at).0, set).await;
        }
        // The base shows how long a pass takes, and so spares the next trial that loops this long wait.
        if only_cheap && seen == Seen::NotRun(Why::TimedOut) {
            break;
        }
        if seen == Seen::SameFailure {
            ruled_out += 1;
            search.study.finding.notes.retain(|note| !matches!(note, Note::RuledOut(_)));
            search.study.finding.note(Note::RuledOut(ruled_out));
        }
    }
    Ok(None)
}

/// The tests' own hunks wait until all other code has had its chance.
pub async fn undo_all_since<O: Oracle>(
    search: &mut Search<'_, '_, O>,
    good: &Revision,
    first_bad: Option<&Revision>,
) -> Result<Option<Found>> {
    search.study.oracle.announce(&format!("Undoing all since {}", first_chars(&good.0, 7)));
    let mut candidates = search.study.changes_since(good)?.candidates.clone();
    let is_of_other_commit = |it: &Candidate| first_bad.is_some() && it.commit.as_ref() != first_bad;
    candidates.sort_by_cached_key(|it| (search.study.oracle.is_idle(it), is_of_other_commit(it)));
    let pool = Pool::new(candidates);
    let cheap = pool.places(|it| search.is_cheap(&it.edit));
    if search.fidelity != Fidelity::Build
        && let Some(set) = bodies::passing(search, &pool, &cheap).await?
    {
        return narrowed(search, pool, set).await;
    }
    let (cheap_code, code) =
        (pool.places(|it| !it.is_test && search.is_cheap(&it.edit)), pool.places(|it| !it.is_test));
    let all = pool.places(|_| true);
    for (set, allowed) in [(cheap_code, &cheap), (code, &all), (cheap.clone(), &cheap), (all.clone(), &all)] {
        let (seen, set) = search.repaired(&pool, set, &pool.groups(allowed, Grain::Member)).await?;
        if seen == Seen::Passed {
            return narrowed(search, pool, set).await;
        }
    }
    Ok(None)
}

async fn narrowed<O: Oracle>(search: &mut Search<'_, '_, O>, pool: Pool, set: Vec<usize>) -> Result<Option<Found>> {
    search.study.finding.notes.retain(|note| !matches!(note, Note::RuledOut(_)));
    // The note stays if the budget ends meanwhile.
    let note = Note::PassesWithUndone(set.len());
    search.study.finding.note(note.clone());
    if set.len() <= MOST_HUNKS_WORTH_READING && !matches!(search.study.finding.verdict, Verdict::Change(_)) {
        let candidates = set.iter().map(|&at| pool.candidates[at].clone()).collect();
        search.study.finding.verdict = Verdict::Likely(candidates, Tally { passes: 1, fails: 0 });
    }
    let set = search.narrow(&pool, set).await?;
    search.study.finding.notes.retain(|own| *own != note);
    let found = Found { pool, set };
    if !matches!(search.study.finding.verdict, Verdict::Change(_)) {
        let edits = found.pool.edits(&found.set);
        let places = edits.iter().map(|edit| format!("{}:{}", edit.path, edit.named_lines().0));
        search.study.oracle.announce(&format!("Likely, as it passes with that undone: {}", some_of(places)));
        search.study.finding.verdict = Verdict::Likely(found.candidates(), Tally { passes: 1, fails: 0 });
    }
    Ok(Some(found))
}
