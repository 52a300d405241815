//! What an earlier test leaves behind. The agent's names begin with `field`, `property`, `file` or `default`.

use super::rules::{OF_THE_AGENT, Rules};
use crate::proof::Kind;

pub const RULES: Rules = Rules {
    kind: Kind::State,
    shown: |name, value| {
        let bare = ["field ", "property ", "file "].iter().find_map(|sort| name.strip_prefix(sort));
        (bare.unwrap_or(name).into(), value.into())
    },
    dependence: "leaves it so",
    ..OF_THE_AGENT
};
