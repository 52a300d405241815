//! Below a proven line of a build file: which library, which of its releases, and which of its classes.

use anyhow::Result;

use super::case::Oracle;
use super::condition::{Condition, Kind};
use super::edit::Edit;
use super::experiment::Fidelity;
use super::finding::Note;
use super::library::{Dependency, Library, Update};
use super::minimal::{Question, minimal_if_all_hold};
use super::study::Study;
use super::subject::Seen;

pub async fn examine<O: Oracle>(study: &mut Study<'_, O>, undo: &[Edit]) -> Result<()> {
    let updates = updates(study.oracle.libraries(undo), study.oracle.libraries(&[]));
    if updates.is_empty() {
        return Ok(());
    }
    study.oracle.announce("Swapping the libraries that differ");
    let swaps: Vec<_> = updates.iter().map(|update| swap(update, update.passes.as_ref())).collect();
    let Some(needed) = needed_of(study, &[], &swaps).await? else { return Ok(()) };
    let mut needed: Vec<_> = needed.into_iter().map(|at| updates[at].clone()).collect();
    // A family of libraries goes back together, though the fault is in one.
    for at in (0..needed.len()).filter(|_| needed.len() > 1).collect::<Vec<_>>() {
        let others = needed.iter().filter(|it| it.name != needed[at].name).map(|it| swap(it, it.passes.as_ref()));
        if seen_with(study, others.collect()).await? == Seen::SameFailure {
            needed.swap(0, at);
            break;
        }
    }
    let (resolved, others) = (needed[0].clone(), needed[1..].iter().map(|it| it.name.clone()).collect());
    let narrowed = resolved.clone();
    study.finding.dependency = Some(Dependency { resolved, narrowed, is_bisected: false, others, classes: Vec::new() });
    if let (Some(good), Some(bad)) = (needed[0].passes.clone(), needed[0].fails.clone()) {
        let (good, bad, rest) = bisect(study, &needed, good, bad).await?;
        narrow_to_classes(study, &needed[0], &good, &bad, &rest).await?;
    }
    Ok(())
}

fn updates(passing: Vec<Library>, failing: Vec<Library>) -> Vec<Update> {
    let only_in =
        |all: &[Library], others: &[Library]| Vec::from_iter(all.iter().filter(|it| !others.contains(it)).cloned());
    let (mut old, mut updates) = (only_in(&passing, &failing), Vec::new());
    for new in only_in(&failing, &passing).into_iter().filter(|_| !passing.is_empty()) {
        let passes = old.iter().position(|it| it.name == new.name).map(|at| old.remove(at));
        updates.push(Update { name: new.name.clone(), passes, fails: Some(new) });
    }
    updates.extend(old.into_iter().map(|lost| Update { name: lost.name.clone(), passes: Some(lost), fails: None }));
    updates.sort_by_key(|update| update.passes.is_none());
    updates
}

fn swap(update: &Update, other: Option<&Library>) -> Condition {
    let jar = |library: Option<&Library>| library.map_or(String::new(), |it| it.jar.clone());
    Condition::new(Kind::Library, &jar(update.fails.as_ref()), jar(other))
}

async fn seen_with<O: Oracle>(study: &mut Study<'_, O>, swaps: Vec<Condition>) -> Result<Seen> {
    let run = study.run(&study.alone(&[], Fidelity::NewJvm).under(&swaps)).await?;
    Ok(study.subject.judge(&run))
}

/// The fewest of the swaps with which it passes, if it does with all.
async fn needed_of<O: Oracle>(
    study: &mut Study<'_, O>,
    given: &[Condition],
    swaps: &[Condition],
) -> Result<Option<Vec<usize>>> {
    minimal_if_all_hold(swaps.len(), &mut PassesWith { study, given, swaps }).await
}

/// Gives the last good and the first bad release, and the swaps of the others that go with the latter.
async fn bisect<O: Oracle>(
    study: &mut Study<'_, O>,
    needed: &[Update],
    mut good: Library,
    mut bad: Library,
) -> Result<(Library, Library, Vec<Condition>)> {
    study.oracle.announce(&format!("Bisecting the releases of {}", good.name));
    let (mut beside_bad, mut skipped) = (Vec::new(), Vec::new());
    let mut open = match study.oracle.versions_between(&good, &bad).await {
        Ok(versions) => versions,
        Err(cause) => {
            study.finding.note(Note::Untried(format!("The releases of {} in between: {cause:#}", good.name)));
            return Ok((good, bad, beside_bad));
        }
    };
    let all = open.clone();
    while !open.is_empty() {
        let middle = open.len() / 2;
        let seen = match swaps_to(study, needed, &open[middle]).await {
            Ok((release, swaps)) => Some((seen_with(study, swaps.clone()).await?, release, swaps)),
            Err(_) => None,
        };
        match seen {
            Some((Seen::Passed, release, _)) => (good, open) = (release, open.split_off(middle + 1)),
            Some((seen, release, swaps)) if study.subject.is_much_the_same(&seen) => {
                (bad, beside_bad) = (release, swaps[1..].into());
                open.truncate(middle);
            }
            _ => skipped.push(open.remove(middle)),
        }
        if let Some(dependency) = &mut study.finding.dependency {
            (dependency.narrowed.passes, dependency.narrowed.fails) = (Some(good.clone()), Some(bad.clone()));
        }
    }
    let place = |version: &String| all.iter().position(|it| it == version);
    let between = place(&good.version).map_or(0, |at| at + 1)..place(&bad.version).unwrap_or(all.len());
    skipped.retain(|version| place(version).is_some_and(|at| between.contains(&at)));
    if !skipped.is_empty() {
        let versions = skipped.join(", ");
        study
            .finding
            .note(Note::Untried(format!("{} {versions}: no download, or it fails in another way.", good.name)));
    }
    study.finding.dependency.iter_mut().for_each(|dependency| dependency.is_bisected = skipped.is_empty());
    Ok((good, bad, beside_bad))
}

/// The others move along if they are released together with the first, and else go back.
async fn swaps_to<O: Oracle>(
    study: &mut Study<'_, O>,
    needed: &[Update],
    version: &str,
) -> Result<(Library, Vec<Condition>)> {
    let release = study.oracle.fetch(&needed[0].name, version).await?;
    let versions = |update: &Update| [&update.passes, &update.fails].map(|it| it.clone().map(|it| it.version));
    let mut swaps = vec![swap(&needed[0], Some(&release))];
    for other in &needed[1..] {
        let is_of_family = versions(other) == versions(&needed[0]);
        let own = if is_of_family { study.oracle.fetch(&other.name, version).await.ok() } else { None };
        swaps.push(swap(other, own.as_ref().or(other.passes.as_ref())));
    }
    Ok((release, swaps))
}

async fn narrow_to_classes<O: Oracle>(
    study: &mut Study<'_, O>,
    update: &Update,
    good: &Library,
    bad: &Library,
    others: &[Condition],
) -> Result<()> {
    study.oracle.announce(&format!("Swapping the classes of {} {}", bad.name, bad.version));
    let Ok(classes) = study.oracle.changed_classes(good, bad).await else { return Ok(()) };
    let swaps: Vec<_> = classes.iter().map(|(_, folder)| Condition::new(Kind::Library, "", folder)).collect();
    let given = [&[swap(update, Some(bad))], others].concat();
    let needed = needed_of(study, &given, &swaps).await?.unwrap_or_default();
    let names = Vec::from_iter(needed.into_iter().map(|at| classes[at].0.clone()));
    study.finding.dependency.iter_mut().for_each(|dependency| dependency.classes.clone_from(&names));
    Ok(())
}

struct PassesWith<'s, 'a, O> {
    study: &'s mut Study<'a, O>,
    given: &'s [Condition],
    swaps: &'s [Condition],
}

impl<O: Oracle> Question for PassesWith<'_, '_, O> {
    async fn holds(&mut self, set: &[usize]) -> Result<bool> {
        let swaps = self.given.iter().chain(set.iter().map(|&at| &self.swaps[at])).cloned().collect();
        Ok(seen_with(self.study, swaps).await? == Seen::Passed)
    }
}
