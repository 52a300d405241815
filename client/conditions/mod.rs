//! The kinds of condition, one file each: which values are worth trying, how a JVM is given one, and how it is worded.

mod charset;
mod clock;
mod delay;
mod effect;
mod jdk;
mod locale;
mod order;
mod property;
mod rules;
mod seed;
mod state;
mod surroundings;
mod variable;
mod zone;

use anyhow::{Context, Result};
use autofl::secrets::has_secret;

use crate::proof::{Condition, Kind, Run, Site, Stage};
pub use effect::{Effect, name_of};
pub use jdk::missing as missing_jdk;
use rules::Rules;
pub use surroundings::{Facts, Machine, Surroundings};

const ALL: [&Rules; 11] = [
    &zone::RULES,
    &locale::RULES,
    &charset::RULES,
    &jdk::RULES,
    &clock::RULES,
    &property::RULES,
    &variable::RULES,
    &order::RULES,
    &seed::RULES,
    &delay::RULES,
    &state::RULES,
];

fn rules_of(kind: Kind) -> Option<&'static Rules> {
    ALL.into_iter().find(|rules| rules.kind == kind)
}

/// `is_warm` says whether they are for a JVM that is running already.
pub fn effect_of(conditions: &[Condition], is_warm: bool) -> Effect {
    let mut effect = Effect::new(is_warm);
    for condition in conditions {
        match rules_of(condition.kind) {
            Some(rules) => (rules.apply)(condition, &mut effect),
            None => effect.add_plain(condition),
        }
    }
    effect
}

/// The sets of conditions to try, likeliest first.
pub fn settings(stage: Stage, around: &Surroundings) -> Vec<Vec<Condition>> {
    let is_read = |rules: &&&Rules| rules.kind == Kind::Jdk || around.reads(rules.kind).next().is_some();
    let read = ALL.iter().filter(is_read);
    let (properties, others): (Vec<_>, Vec<_>) =
        read.clone().flat_map(|rules| (rules.reported)(around)).partition(|it| it.kind == Kind::Property);
    let mut settings = match stage {
        Stage::Reported => vec![others],
        Stage::Properties if properties.is_empty() => Vec::new(),
        Stage::Properties => vec![[others, properties].concat()],
        Stage::Chance(kind) => read.filter(|it| it.kind == kind).flat_map(|it| (it.usual)(around)).collect(),
        Stage::Usual => {
            read.filter(|it| !Kind::OF_CHANCE.contains(&it.kind)).flat_map(|it| (it.usual)(around)).collect()
        }
        Stage::Relief => read.flat_map(|rules| (rules.relief)(around)).map(|it| vec![it]).collect(),
    };
    settings.retain(|setting| setting.iter().any(|it| as_here(it, &around.here).value != it.value));
    settings
}

/// How the machine of a report differs from this one, in what needs no run to tell.
pub fn differences(there: Machine) -> Vec<autofl::v1::Condition> {
    let facts = Facts { here: Machine::of_this_process(), there, ..Facts::default() };
    let around = &Surroundings { facts: &facts, observed: &Run::default() };
    let mut all = Vec::from_iter([&zone::RULES, &locale::RULES].into_iter().flat_map(|rules| (rules.reported)(around)));
    all.extend(jdk::other_version(around).map(|version| Condition::new(Kind::Jdk, "", version)));
    let difference = |condition: Condition| {
        let (name, passes) = shown(&condition, &as_here(&condition, &facts.here).value);
        autofl::v1::Condition { kind: name_of(condition.kind), name, fails: condition.value, passes, place: None }
    };
    // English is written alike wherever it is not given a country.
    let is_alike = |it: &autofl::v1::Condition| it.fails.trim_end_matches("-US") == it.passes.trim_end_matches("-US");
    all.into_iter().map(difference).filter(|it| !is_alike(it)).collect()
}

pub fn as_here(condition: &Condition, here: &Machine) -> Condition {
    let value = rules_of(condition.kind).map(|rules| (rules.here)(here, &condition.name)).unwrap_or_default();
    Condition::new(condition.kind, &condition.name, value)
}

/// Its name and its value as a report gives them. A secret's value is masked.
pub fn shown(condition: &Condition, value: &str) -> (String, String) {
    let (name, value) = rules_of(condition.kind).map_or_else(Default::default, |it| (it.shown)(&condition.name, value));
    let hidden = has_secret(&format!("{name}={value}")) && value != crate::proof::UNSET;
    (name, if hidden { "***".into() } else { value })
}

/// Such as "the time zone is UTC".
pub fn phrase(condition: &Condition, value: &str) -> String {
    let (name, value) = shown(condition, value);
    rules_of(condition.kind).map_or_else(String::new, |rules| (rules.phrase)(&name, &value))
}

/// What its place does, such as "reads the default zone".
pub fn dependence(kind: Kind) -> &'static str {
    rules_of(kind).map_or("", |rules| rules.dependence)
}

/// As `reproduce --under` takes it: `kind:name=value@path:first-last`, without the parts that it lacks.
pub fn written(condition: &Condition) -> String {
    let name = if condition.name.is_empty() { String::new() } else { format!(":{}", condition.name) };
    let site = |site: &Site| format!("@{}:{}-{}", site.path, site.lines.start(), site.lines.end());
    format!(
        "{}{name}={}{}",
        name_of(condition.kind),
        condition.value,
        String::from_iter(condition.sites.iter().map(site))
    )
}

pub fn read(text: &str) -> Result<Condition> {
    const FORM: &str = "write KIND=VALUE, such as timezone=Asia/Tokyo or clock=2030-01-31T12:00:00Z";
    let (head, value) = text.split_once('=').context(FORM)?;
    let (kind, name) = head.split_once(':').unwrap_or((head, ""));
    let rules = ALL.into_iter().find(|it| name_of(it.kind) == kind && it.kind != Kind::State).context(FORM)?;
    let mut parts = value.splitn(if Kind::OF_CHANCE.contains(&rules.kind) { usize::MAX } else { 1 }, '@');
    let condition = Condition::new(rules.kind, name, parts.next().unwrap_or_default());
    let site = |text: &str| {
        let (path, (first, last)) =
            text.rsplit_once(':').and_then(|(path, lines)| Some((path, lines.split_once('-')?)))?;
        Some(Site { path: path.into(), lines: first.parse().ok().filter(|&it| it > 0)?..=last.parse().ok()? })
    };
    let sites = parts.map(site).collect::<Option<_>>().context("write each site as @PATH:FIRST-LAST")?;
    anyhow::ensure!((rules.accepts)(&condition.value), "{} is no value for {kind}", condition.value);
    Ok(Condition { sites, ..condition })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_is_read_as_it_was_written() {
        let sites = vec![Site::line("a b/C.java", 3), Site { path: "D.kt".into(), lines: 1..=9 }];
        for condition in [
            Condition::new(Kind::Timezone, "", "Pacific/Auckland"),
            Condition::new(Kind::Clock, "", "2030-01-31T12:00:00Z"),
            Condition::new(Kind::Property, "mail.from", "a=b@c:1-2"),
            Condition { sites, ..Condition::new(Kind::Delay, "test", 300) },
        ] {
            assert_eq!(read(&written(&condition)).unwrap(), condition);
        }
        for bad in ["", "clock", "clock=soon", "seed=x", "delay:test=5@a", "weather=rain", "timezone=Nowhere/Land"] {
            assert!(read(bad).is_err(), "{bad}");
        }
    }
}
