//! Environment variables that the test asks for. No value of this machine's is ever shown.

use super::rules::{OF_THE_AGENT, Rules};
use super::surroundings::Surroundings;
use crate::proof::{Condition, Kind, UNSET};

const AS_IT_IS: &str = "as set here";
const MOST_TRIED: usize = 8;

pub const RULES: Rules = Rules {
    kind: Kind::Variable,
    usual: |around| flipped(around).into_iter().map(|condition| vec![condition]).collect(),
    relief: flipped,
    here: |machine, name| if machine.variables.contains_key(name) { AS_IT_IS } else { UNSET }.into(),
    accepts: |_| true,
    apply: |Condition { name, value, .. }, effect| {
        if value != AS_IT_IS {
            effect.variables.push((name.clone(), Some(value.clone()).filter(|value| value != UNSET)));
        }
    },
    phrase: |name, value| format!("the variable {name} is {value}"),
    dependence: "reads that variable",
    ..OF_THE_AGENT
};

fn flipped(around: &Surroundings) -> Vec<Condition> {
    let names =
        around.names_read(Kind::Variable).into_iter().filter(|name| !name.is_empty() && !name.contains(['=', '\0']));
    let flip = |name| {
        Condition::new(Kind::Variable, name, if around.here.variables.contains_key(name) { UNSET } else { "true" })
    };
    names.take(MOST_TRIED).map(flip).collect()
}
