//! Where a failing and a passing run part, and how that reaches the failure.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::case::Oracle;
use super::condition::{Condition, Kind, Site};
use super::experiment::{Experiment, Fidelity, Test, top_level};
use super::run::{Difference, Event, EventKind, Failure};
use super::study::Study;
use super::subject::Seen;

/// The failure itself is one more.
const MOST_STEPS: usize = 4;
const MOST_FRAMES: usize = 4;

/// Runs each side twice, to drop what differs anyway.
pub async fn examine<O: Oracle>(study: &mut Study<'_, O>, failing: Experiment, passing: Experiment) -> Result<()> {
    let mut sides = Vec::new();
    for (mut experiment, fails) in [(passing, false), (failing, true)] {
        if experiment.fidelity.max(study.oracle.lowest_fidelity(&experiment.edits)) == Fidelity::Build {
            return Ok(());
        }
        experiment.conditions.push(Condition::new(Kind::Values, "all", ""));
        for _ in 0..2 {
            let run = study.run(&experiment).await?;
            let seen = study.subject.judge(&run);
            if if fails { !seen.is_failure() } else { seen != Seen::Passed } {
                return Ok(());
            }
            sides.push(run.values);
        }
    }
    study.finding.divergence = find([&sides[0], &sides[1]], [&sides[2], &sides[3]]);
    Ok(())
}

/// With no passing run: what the repository's frames held when it failed, innermost first.
pub async fn examine_frames<O: Oracle>(study: &mut Study<'_, O>) -> Result<()> {
    let Some(Failure::Threw { frames, .. }) = &study.subject.failure else { return Ok(()) };
    let site = |frame: &String| {
        let (class, line) = frame.rsplit_once(':')?;
        Some(Site::line(study.oracle.files_of(&Test::class(top_level(class))).first()?, line.parse().ok()?))
    };
    let mut sites: Vec<_> = frames.iter().filter_map(site).collect();
    sites.dedup();
    sites.truncate(MOST_FRAMES);
    if sites.is_empty() || study.faithful == Fidelity::Build {
        return Ok(());
    }
    let values = Condition { sites: sites.clone(), ..Condition::new(Kind::Values, "line", "") };
    let run = study.run(&study.alone(&[], Fidelity::NewJvm).under(&[values])).await?;
    let last_at = |site: &Site| run.values.iter().rfind(|it| Site::line(&it.path, it.line) == *site).cloned();
    if study.subject.judge(&run).is_failure() {
        study.finding.frames = sites.iter().filter_map(last_at).filter(|it| !it.values.is_empty()).collect();
    }
    Ok(())
}

type Key<'a> = (EventKind, &'a str, &'a str);

fn key_of(event: &Event) -> Key<'_> {
    let field = event.values.first().filter(|_| event.kind == EventKind::Write).map_or("", |(name, _)| name);
    (event.kind, &event.member, field)
}

/// For each event of one run, that of the other which is the same thing happening for the same time.
fn counterparts<'a>(events: &[Event], others: &'a [Event]) -> Vec<Option<&'a Event>> {
    let mut by_key = HashMap::<_, Vec<_>>::new();
    others.iter().rev().for_each(|other| by_key.entry(key_of(other)).or_default().push(other));
    events.iter().map(|event| by_key.get_mut(&key_of(event))?.pop()).collect()
}

/// Each as its name, its value here and its value there.
fn differing<'a>(event: &'a Event, other: &'a Event) -> impl Iterator<Item = (&'a str, &'a str, &'a str)> {
    event.values.iter().filter_map(|(name, value)| {
        let (_, theirs) = other.values.iter().find(|(own, _)| own == name)?;
        (value != theirs).then_some((&**name, &**value, &**theirs))
    })
}

/// For each event, the places of the calls that are under way, outermost first. A call that threw ends with its caller.
fn stacks(events: &[Event]) -> impl Iterator<Item = Vec<usize>> {
    events.iter().enumerate().scan(Vec::<usize>::new(), |stack, (at, event)| {
        if event.kind == EventKind::Call {
            stack.push(at);
        } else if let Some(own) = stack.iter().rposition(|&call| events[call].member == event.member) {
            stack.truncate(own + 1);
        }
        let now = stack.clone();
        if event.kind == EventKind::Return {
            stack.pop();
        }
        Some(now)
    })
}

pub fn find(passing: [&[Event]; 2], failing: [&[Event]; 2]) -> Vec<Difference> {
    let mut noisy = HashSet::new();
    for [once, again] in [passing, failing] {
        for (event, other) in once.iter().zip(counterparts(once, again)) {
            noisy.extend(other.into_iter().flat_map(|it| differing(event, it)).map(|it| (key_of(event), it.0)));
        }
    }
    let (events, mut steps, mut around_first) = (failing[0], Vec::<Difference>::new(), Vec::new());
    for ((event, other), stack) in events.iter().zip(counterparts(events, passing[0])).zip(stacks(events)) {
        let mut values = other.into_iter().flat_map(|other| differing(event, other));
        let Some((name, failing, passing)) = values.find(|it| !noisy.contains(&(key_of(event), it.0))) else {
            continue;
        };
        // After the first, those count that carry it towards the test: the next use, and the callers' results.
        let is_of_caller = event.kind == EventKind::Return && stack.last().is_some_and(|it| around_first.contains(it));
        if steps.is_empty() {
            around_first.clone_from(&stack);
        } else if !is_of_caller && (steps.len() > 1 || event.kind == EventKind::Return) {
            continue;
        }
        let arguments = stack.last().map(|&call| events[call].values.clone()).unwrap_or_default();
        let name = if event.kind == EventKind::Return { String::new() } else { name.into() };
        // The last is the nearest to the assertion.
        steps.truncate(MOST_STEPS - 1);
        steps.push(Difference {
            event: event.clone(),
            arguments,
            name,
            passing: passing.into(),
            failing: failing.into(),
        });
    }
    if steps.is_empty() { Vec::from_iter(parting(passing[0], events)) } else { steps }
}

/// Where no value differs: the method in which the runs first do other things.
fn parting(passing: &[Event], failing: &[Event]) -> Option<Difference> {
    let at = passing.iter().zip(failing).take_while(|(a, b)| key_of(a) == key_of(b)).count();
    let last = at.checked_sub(1).filter(|_| at < passing.len().max(failing.len()))?;
    let mut stack = stacks(failing).nth(last)?;
    if failing[last].kind == EventKind::Return {
        stack.pop();
    }
    // That the test itself goes on to throw says nothing.
    let call = &failing[*stack.last().filter(|_| stack.len() > 1 || at < failing.len())?];
    let is_left = failing[at..].iter().any(|it| it.kind == EventKind::Return && it.member == call.member);
    let next = |event: Option<&Event>| match event.map(|it| (it, it.values.first())) {
        Some((event, _)) if event.kind == EventKind::Call => format!("call {}", event.member),
        Some((event, Some((field, _)))) if event.kind == EventKind::Write => format!("set {field}"),
        Some((_, result)) => format!("return {}", result.map_or("", |it| &it.1)).trim_end().into(),
        None => "throw".into(),
    };
    let failing = next(failing.get(at).filter(|it| is_left || it.kind != EventKind::Return));
    let event = Event { kind: EventKind::Line, ..call.clone() };
    Some(Difference {
        event,
        arguments: call.values.clone(),
        name: String::new(),
        passing: next(passing.get(at)),
        failing,
    })
}
