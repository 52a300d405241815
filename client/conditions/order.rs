//! The order in which hash tables, `Set.of`, reflection and folders give their elements.

use super::rules::{OF_THE_AGENT, Rules};
use crate::proof::{Condition, IDENTITY, Kind};

const ORDERS: u32 = 200;
/// Every identity hash is then 1.
const SAME_HASHES: [&str; 2] = ["-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=2"];

pub const RULES: Rules = Rules {
    kind: Kind::IterationOrder,
    usual: |around| {
        let is_by_identity = around.names_read(Kind::IterationOrder).contains(&IDENTITY);
        let identity = is_by_identity.then(|| Condition::new(Kind::IterationOrder, IDENTITY, 1));
        let setting =
            |order| [Condition::new(Kind::IterationOrder, "", order)].into_iter().chain(identity.clone()).collect();
        [1, 0].into_iter().chain(2..ORDERS).map(setting).collect()
    },
    apply: |condition, effect| match condition.name == IDENTITY {
        true => effect.options.extend(SAME_HASHES.map(String::from)),
        false => effect.tell_agent(condition),
    },
    shown: |name, value| match value {
        "" => ("iteration order".into(), "left to the JVM".into()),
        _ if name == IDENTITY => ("identity hashes".into(), "all the same".into()),
        "0" => ("iteration order".into(), "by hash".into()),
        "1" => ("iteration order".into(), "reversed".into()),
        seed => ("iteration order".into(), format!("shuffle {seed}")),
    },
    phrase: |name, value| format!("the {name} {} {value}", if name.ends_with('s') { "are" } else { "is" }),
    dependence: "depends on an order that Java does not promise",
    ..OF_THE_AGENT
};
