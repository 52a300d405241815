//! Random numbers that have no seed.

use super::rules::{OF_THE_AGENT, Rules};
use crate::proof::{Condition, Kind};

const SEEDS: u32 = 5000;

pub const RULES: Rules = Rules {
    kind: Kind::Seed,
    usual: |_| (0..SEEDS).map(|seed| vec![Condition::new(Kind::Seed, "", seed)]).collect(),
    shown: |_, seed| ("seed".into(), if seed.is_empty() { "left to chance" } else { seed }.into()),
    phrase: |_, seed| format!("the seed of its random numbers is {seed}"),
    dependence: "draws random numbers with no seed",
    ..OF_THE_AGENT
};
