//! The default charset.

use super::rules::{Rules, each, if_other};
use super::surroundings::Machine;
use crate::proof::Kind;

const PROPERTY: &str = "file.encoding";

pub const RULES: Rules = Rules {
    kind: Kind::Charset,
    reported: |around| if_other(Kind::Charset, of_jvm(&around.there), of_jvm(&around.here).unwrap_or_default()),
    usual: |_| each(Kind::Charset, &["US-ASCII", "windows-1252", "UTF-8"]),
    relief: |_| each(Kind::Charset, &["UTF-8"]).concat(),
    here: |machine, _| of_jvm(machine).unwrap_or_default(),
    accepts: |name| !name.is_empty() && !name.contains(char::is_whitespace),
    apply: |condition, effect| effect.options.push(format!("-D{PROPERTY}={}", condition.value)),
    shown: |_, value| (PROPERTY.into(), value.into()),
    phrase: |_, value| format!("the charset is {value}"),
    dependence: "reads the default charset",
};

fn of_jvm(machine: &Machine) -> Option<String> {
    machine.property(PROPERTY).map(|name| if name == "ANSI_X3.4-1968" { "US-ASCII".into() } else { name })
}
