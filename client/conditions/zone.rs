//! The default time zone.

use jiff::tz::TimeZone;

use super::rules::{Rules, each, if_other};
use super::surroundings::Machine;
use crate::proof::Kind;

const PROPERTY: &str = "user.timezone";
/// Either side of the date line, one with a half hour, and two with daylight saving.
const USUAL: [&str; 6] =
    ["Pacific/Kiritimati", "Pacific/Pago_Pago", "Asia/Kolkata", "America/New_York", "Europe/Berlin", "UTC"];

pub const RULES: Rules = Rules {
    kind: Kind::Timezone,
    reported: |around| if_other(Kind::Timezone, around.there.property(PROPERTY).map(plain), here(&around.here)),
    usual: |_| each(Kind::Timezone, &USUAL),
    relief: |_| {
        each(Kind::Timezone, &["UTC", "America/Los_Angeles", "America/New_York", "Europe/Berlin", "Asia/Shanghai"])
            .concat()
    },
    here: |machine, _| here(machine),
    accepts: |name| TimeZone::get(name).is_ok(),
    apply: |condition, effect| match effect.is_warm {
        true => effect.tell_agent(condition),
        false => effect.variables.push(("TZ".into(), Some(condition.value.clone()))),
    },
    shown: |_, value| (PROPERTY.into(), value.into()),
    phrase: |_, value| format!("the time zone is {value}"),
    dependence: "reads the default zone",
};

fn here(machine: &Machine) -> String {
    let of_system = || Some(TimeZone::try_system().ok()?.iana_name()?.to_owned());
    plain(machine.property(PROPERTY).or_else(of_system).unwrap_or("UTC".into()))
}

fn plain(name: String) -> String {
    if ["UTC", "GMT"].contains(&name.trim_start_matches("Etc/")) { "UTC".into() } else { name }
}
