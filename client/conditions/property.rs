//! System properties that the test asks for.

use super::rules::{OF_THE_AGENT, Rules};
use super::surroundings::Surroundings;
use crate::proof::{Condition, Kind, UNSET};

/// They describe the machine, and setting them would not change it.
const OF_THE_MACHINE: [&str; 9] = ["java.", "jdk.", "sun.", "os.", "user.", "file.", "path.", "native.", "basedir"];

pub const RULES: Rules = Rules {
    kind: Kind::Property,
    reported,
    here: |machine, name| machine.properties.get(name).map_or(UNSET.into(), Clone::clone),
    accepts: |_| true,
    apply: |condition, effect| effect.options.push(format!("-D{}={}", condition.name, condition.value)),
    phrase: |name, value| format!("the system property {name} is {value}"),
    dependence: "reads that property",
    ..OF_THE_AGENT
};

fn reported(around: &Surroundings) -> Vec<Condition> {
    let as_there = |name: &str| {
        let value = around.there.properties.get(name).filter(|it| Some(*it) != around.here.properties.get(name))?;
        // A path of that machine leads nowhere on this one.
        let is_own = !OF_THE_MACHINE.iter().any(|start| name.starts_with(start)) && !value.starts_with('/');
        (is_own && !value.contains(['\n', '"'])).then(|| Condition::new(Kind::Property, name, value))
    };
    around.names_read(Kind::Property).into_iter().filter_map(as_there).collect()
}
