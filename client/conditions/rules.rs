//! What is known of one kind of condition.

use super::effect::Effect;
use super::surroundings::{Machine, Surroundings};
use crate::proof::{Condition, Kind};

/// The three lists are asked for only if the test reads something of the kind.
pub struct Rules {
    pub kind: Kind,
    /// As the machine of the report had it, if that differs.
    pub reported: fn(&Surroundings) -> Vec<Condition>,
    /// The settings under which tests often fail.
    pub usual: fn(&Surroundings) -> Vec<Vec<Condition>>,
    /// Those under which a test that fails here may pass.
    pub relief: fn(&Surroundings) -> Vec<Condition>,
    /// Its value on this machine, by its name.
    pub here: fn(&Machine, &str) -> String,
    pub accepts: fn(&str) -> bool,
    pub apply: fn(&Condition, &mut Effect),
    /// From a name and a value to those for a report.
    pub shown: fn(&str, &str) -> (String, String),
    /// Of those, a clause that may follow "when".
    pub phrase: fn(&str, &str) -> String,
    pub dependence: &'static str,
}

/// A kind that the agent sets, and that has nothing to try.
pub const OF_THE_AGENT: Rules = Rules {
    kind: Kind::Reads,
    reported: |_| Vec::new(),
    usual: |_| Vec::new(),
    relief: |_| Vec::new(),
    here: |_, _| String::new(),
    accepts: |value| value.split('/').all(|number| number.parse::<u32>().is_ok()),
    apply: |condition, effect| effect.tell_agent(condition),
    shown: |name, value| (name.into(), value.into()),
    phrase: |name, value| format!("{name} is {value}"),
    dependence: "",
};

/// Each by itself.
pub fn each(kind: Kind, values: &[&str]) -> Vec<Vec<Condition>> {
    values.iter().map(|value| vec![Condition::new(kind, "", value)]).collect()
}

pub fn if_other(kind: Kind, there: Option<String>, here: String) -> Vec<Condition> {
    Vec::from_iter(there.filter(|value| *value != here).map(|value| Condition::new(kind, "", value)))
}
