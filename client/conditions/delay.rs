//! Threads that are held up, as on a busy machine.

use std::time::Duration;

use super::rules::{OF_THE_AGENT, Rules};
use super::surroundings::Surroundings;
use crate::proof::{Condition, Kind, Site};

/// The agent's names for the threads, and for the lines that it saw them run.
const BACKGROUND: &str = "background";
const SHARED: &str = "shared";
const TEST: &str = "test";
const LONGEST_MILLIS: u64 = 30_000;
const MOST_THREADS_ALONE: usize = 6;

pub const RULES: Rules = Rules {
    kind: Kind::Delay,
    usual,
    shown: |name, millis| (name.into(), format!("{} ms", if millis.is_empty() { "0" } else { millis })),
    phrase: |name, time| match name {
        _ if time == "0 ms" => "nothing is held up".into(),
        SHARED => format!("its threads pause for about {time} between reading and writing"),
        TEST => format!("the test's own thread is held up for {time}"),
        _ => format!("another thread is held up for {time}"),
    },
    dependence: "is where the delay matters",
    ..OF_THE_AGENT
};

fn usual(around: &Surroundings) -> Vec<Vec<Condition>> {
    let reads = |name: &'static str| around.reads(Kind::Delay).filter(move |read| read.name == name);
    let delay = |name, millis: u64, sites| {
        vec![Condition { sites, ..Condition::new(Kind::Delay, name, millis.min(LONGEST_MILLIS)) }]
    };
    // Longer than all the test's sleeps, and then than its longest wait with a limit.
    let taken = around.observed.ran.iter().map(|ran| ran.time).max().unwrap_or(Duration::ZERO).as_millis() as u64;
    let (short, waited) =
        ((taken * 3 / 2).next_multiple_of(100) + 100, reads("wait").filter_map(|it| it.value.parse::<u64>().ok()));
    let (starts, mut settings) = (Vec::from_iter(reads(BACKGROUND).filter_map(|read| read.site())), Vec::new());
    if !starts.is_empty() {
        settings.extend([
            delay(BACKGROUND, short, Vec::new()),
            delay(SHARED, 3, Vec::new()),
            delay(SHARED, 12, Vec::new()),
        ]);
        let longest = waited.filter(|&millis| millis < LONGEST_MILLIS).max();
        settings.extend(longest.map(|millis| delay(BACKGROUND, millis + short, Vec::new())));
    }
    if !starts.is_empty() || around.reads(Kind::Clock).next().is_some() {
        let whole = |path: &String| Site { path: path.clone(), lines: 1..=99_999 };
        settings.push(delay(TEST, short.min(300), around.test_files.iter().map(whole).collect()));
    }
    let alone = starts.iter().take(if starts.len() > 1 { MOST_THREADS_ALONE } else { 0 });
    settings.extend(alone.map(|start| delay(BACKGROUND, short, vec![start.clone()])));
    settings
}
