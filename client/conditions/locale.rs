//! The default locale.

use super::rules::{Rules, each, if_other};
use super::surroundings::Machine;
use crate::proof::Kind;

pub const RULES: Rules = Rules {
    kind: Kind::Locale,
    reported: |around| if_other(Kind::Locale, of_jvm(&around.there), here(&around.here)),
    // A dotless i, a decimal comma, other digits, and another calendar.
    usual: |_| each(Kind::Locale, &["tr-TR", "de-DE", "ar-EG", "th-TH", "en-US"]),
    relief: |_| each(Kind::Locale, &["en-US", "en-GB", "de-DE"]).concat(),
    here: |machine, _| here(machine),
    accepts: |tag| !tag.is_empty() && tag.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-'),
    apply: |condition, effect| {
        let (language, country) = condition.value.split_once('-').unwrap_or((&condition.value, ""));
        match effect.is_warm {
            true => effect.tell_agent(condition),
            false => {
                effect.options.extend([format!("-Duser.language={language}"), format!("-Duser.country={country}")])
            }
        }
    },
    shown: |_, value| ("user.language".into(), value.into()),
    phrase: |_, value| format!("the locale is {value}"),
    dependence: "reads the default locale",
};

fn of_jvm(machine: &Machine) -> Option<String> {
    let language = machine.property("user.language")?;
    Some(machine.property("user.country").map_or(language.clone(), |country| format!("{language}-{country}")))
}

fn here(machine: &Machine) -> String {
    let of_shell = || {
        let name = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().find_map(|name| machine.variable(name))?;
        Some(name.split(['.', '@']).next()?.replace('_', "-")).filter(|name| name.contains('-'))
    };
    of_jvm(machine).or_else(of_shell).unwrap_or("en".into())
}
