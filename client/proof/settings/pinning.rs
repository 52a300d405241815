//! From a setting under which the test failed to a verdict: the conditions that matter, their lines, and a command.

use anyhow::Result;

use super::blame;
use super::lab::{self, Ended, Lab, least_for};
use crate::proof::case::Oracle;
use crate::proof::condition::{Condition, IDENTITY, Kind, Site, Stage};
use crate::proof::experiment::Experiment;
use crate::proof::finding::{Setting, Shown, Verdict};
use crate::proof::minimal::{Question, minimal};
use crate::proof::run::Run;
use crate::proof::study::Study;
use crate::proof::{divergence, pairs};

const TRIES_FOR_A_PASS: usize = 12;
const MOST_SITES: usize = 200;

/// False if the failure does not hold, and nothing is claimed. It took so many `tries` to find.
pub async fn pin<O: Oracle>(
    lab: &mut Lab<'_, '_, O>,
    stage: Stage,
    mut failing: Vec<Condition>,
    tries: usize,
) -> Result<bool> {
    let (least, is_chance) = (least_for(stage), matches!(stage, Stage::Chance(_)));
    if !is_chance {
        let needed = minimal(failing.len(), &mut FailsUnder { lab, all: &failing, least }).await?;
        failing = needed.into_iter().map(|at| failing[at].clone()).collect();
    }
    let passing = passing_twin(lab, stage, &failing).await?;
    let fidelity = lab.fidelity_for(&failing);
    let [control, treatment] = [&failing, &passing].map(|it| Experiment { fidelity, ..lab.experiment(it) });
    // Without a delay, a race may still be lost.
    let must_pass = stage != Stage::Chance(Kind::Delay) || lab.study.finding.unchanged.passes == 0;
    if !holds(lab, &control, must_pass.then_some(&treatment), least).await? {
        return Ok(false);
    }
    let Some((command, real)) = reproduce(lab.study, &failing, least).await? else { return Ok(false) };

    let twin_of =
        |condition: &Condition| passing.iter().find(|it| (it.kind, &it.name) == (condition.kind, &condition.name));
    let shown = |condition: &Condition| Shown {
        passes: twin_of(condition).map_or_else(|| lab.study.oracle.as_here(condition), Clone::clone).value,
        place: first_read(&lab.observed, condition, &[]),
        condition: condition.clone(),
    };
    let conditions = failing.iter().map(shown).collect();
    lab.study.finding.setting = Some(Setting { conditions, reproduce: command, undo: None });
    lab.study.finding.verdict = if is_chance { Verdict::Flaky } else { Verdict::Environment };
    if let Some(at) = failing.iter().position(Condition::is_of_chance) {
        let place = narrow(lab, &failing, at, twin_of(&failing[at]), least).await?;
        lab.study.finding.setting.iter_mut().for_each(|it| it.conditions[at].place.clone_from(&place));
    }
    if stage != Stage::Chance(Kind::Delay) {
        divergence::examine(lab.study, control, treatment).await?;
        place_by_divergence(lab);
    }
    blame::examine(lab.study, stage, &failing, &real, tries).await?;
    Ok(true)
}

/// For a test that fails as things are: looks for a setting under which it passes.
pub async fn relieve<O: Oracle>(lab: &mut Lab<'_, '_, O>) -> Result<bool> {
    let least = least_for(Stage::Relief);
    for passing in lab.study.oracle.settings(Stage::Relief, &lab.study.subject.test, &lab.observed) {
        let fidelity = lab.study.faithful;
        let [control, treatment] = [&[], &passing[..]].map(|it| Experiment { fidelity, ..lab.experiment(it) });
        if lab.try_under(&passing).await? != Ended::Passed || !holds(lab, &control, Some(&treatment), least).await? {
            continue;
        }
        let failing: Vec<_> = passing.iter().map(|condition| lab.study.oracle.as_here(condition)).collect();
        let shown = |(condition, twin): (&Condition, &Condition)| Shown {
            condition: condition.clone(),
            passes: twin.value.clone(),
            place: first_read(&lab.observed, condition, &[]),
        };
        let conditions = failing.iter().zip(&passing).map(shown).collect();
        lab.study.finding.verdict = Verdict::Environment;
        lab.study.finding.setting = Some(Setting { conditions, reproduce: None, undo: None });
        let command = reproduce(lab.study, &failing, least).await?.and_then(|(command, _)| command);
        lab.study.finding.setting.iter_mut().for_each(|setting| setting.reproduce.clone_from(&command));
        let [failing, passing] = [&failing, &passing].map(|it| lab.experiment(it));
        divergence::examine(lab.study, failing, passing).await?;
        place_by_divergence(lab);
        return Ok(true);
    }
    Ok(false)
}

/// Runs a command for a person until one fails as reported. It is not given if it would show a secret.
pub async fn reproduce<O: Oracle>(
    study: &mut Study<'_, O>,
    conditions: &[Condition],
    least: Ended,
) -> Result<Option<(Option<String>, Run)>> {
    study.oracle.announce("Confirming that with the real build");
    for (command, experiment) in study.oracle.reproductions(&study.subject.test, conditions) {
        let run = study.run(&experiment).await?;
        if lab::ended(study, &run, true) >= least {
            return Ok(Some((command, run)));
        }
    }
    Ok(None)
}

/// An order or a seed under which it passes. With any other kind, it passes under nothing.
async fn passing_twin<O: Oracle>(
    lab: &mut Lab<'_, '_, O>,
    stage: Stage,
    failing: &[Condition],
) -> Result<Vec<Condition>> {
    if matches!(stage, Stage::Chance(Kind::IterationOrder | Kind::Seed)) {
        let mut others = lab.study.oracle.settings(stage, &lab.study.subject.test, &lab.observed);
        others.sort_by_key(|it| !lab.study.finding.passed_under.contains(it));
        for other in others.into_iter().filter(|it| it != failing).take(TRIES_FOR_A_PASS) {
            if lab.try_under(&other).await? == Ended::Passed {
                return Ok(other);
            }
        }
    }
    Ok(Vec::new())
}

async fn holds<O: Oracle>(
    lab: &mut Lab<'_, '_, O>,
    control: &Experiment,
    treatment: Option<&Experiment>,
    least: Ended,
) -> Result<bool> {
    for is_control in pairs::turns() {
        let Some(experiment) = (if is_control { Some(control) } else { treatment }) else { continue };
        let run = lab.study.run(experiment).await?;
        if if is_control { lab.ended(&run) < least } else { lab.ended(&run) != Ended::Passed } {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The one line at which the condition at `at` is enough, or the first of several.
async fn narrow<O: Oracle>(
    lab: &mut Lab<'_, '_, O>,
    failing: &[Condition],
    at: usize,
    elsewhere: Option<&Condition>,
    least: Ended,
) -> Result<Option<Site>> {
    let own = &failing[at];
    let is_its = |name: &str| own.kind != Kind::Delay || name != "wait" && (name == "test") == (own.name == "test");
    let mut sites = Vec::new();
    for site in
        lab.observed.reads.iter().filter(|it| it.kind == own.kind && is_its(&it.name)).filter_map(|it| it.site())
    {
        let is_within = |outer: &Site| outer.path == site.path && outer.lines.contains(site.lines.start());
        if !sites.contains(&site)
            && sites.len() < MOST_SITES
            && (own.sites.is_empty() || own.sites.iter().any(is_within))
        {
            sites.push(site);
        }
    }
    let value = elsewhere.map_or(own.value.clone(), |twin| format!("{}/{}", own.value, twin.value));
    let mut all = failing.to_vec();
    all[at].value = value;
    let mut question = FailsAt { lab, all, at, sites: &sites, least };
    if sites.len() > 1 && !question.holds(&Vec::from_iter(0..sites.len())).await? {
        return Ok(None);
    }
    Ok(minimal(sites.len(), &mut question).await?.first().map(|&first| sites[first].clone()))
}

/// Of the lines that read it, the one in the first of these files, nearest above the line that is given with it.
fn first_read(observed: &Run, condition: &Condition, near: &[(&str, u32)]) -> Option<Site> {
    let is_named = matches!(condition.kind, Kind::Property | Kind::Variable);
    let reads =
        observed.reads.iter().filter(|it| it.kind == condition.kind && (!is_named || it.name == condition.name));
    let distance = |path: &str, line: u32| {
        let at = near.iter().position(|(own, _)| *own == path);
        (at.unwrap_or(usize::MAX), at.map(|at| near[at].1.abs_diff(line)))
    };
    reads.min_by_key(|it| distance(&it.path, it.line)).filter(|_| condition.name != IDENTITY)?.site()
}

fn place_by_divergence<O>(lab: &mut Lab<'_, '_, O>) {
    let finding = &mut lab.study.finding;
    let near = Vec::from_iter(finding.divergence.iter().map(|it| (&*it.event.path, it.event.line)));
    for shown in finding.setting.iter_mut().flat_map(|it| &mut it.conditions) {
        if !Kind::OF_CHANCE.contains(&shown.condition.kind) {
            let read = first_read(&lab.observed, &shown.condition, &near);
            shown.place = read.or_else(|| near.first().map(|(path, line)| Site::line(path, *line)));
        }
    }
}

struct FailsUnder<'l, 's, 'a, O> {
    lab: &'l mut Lab<'s, 'a, O>,
    all: &'l [Condition],
    least: Ended,
}

impl<O: Oracle> Question for FailsUnder<'_, '_, '_, O> {
    async fn holds(&mut self, set: &[usize]) -> Result<bool> {
        Ok(self.lab.try_under(&Vec::from_iter(set.iter().map(|&at| self.all[at].clone()))).await? >= self.least)
    }
}

struct FailsAt<'l, 's, 'a, O> {
    lab: &'l mut Lab<'s, 'a, O>,
    all: Vec<Condition>,
    at: usize,
    sites: &'l [Site],
    least: Ended,
}

impl<O: Oracle> Question for FailsAt<'_, '_, '_, O> {
    async fn holds(&mut self, set: &[usize]) -> Result<bool> {
        self.all[self.at].sites = set.iter().map(|&at| self.sites[at].clone()).collect();
        let may_be_chance = self.all[self.at].kind == Kind::Delay && self.lab.study.finding.unchanged.fails > 0;
        for _ in 0..if may_be_chance { 4 } else { 1 } {
            if self.lab.try_under(&self.all).await? < self.least {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
