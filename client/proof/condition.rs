//! What a run depends on besides its code.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::edit::{Action, Edit};

/// The value of a variable or property that is not there.
pub const UNSET: &str = "unset";
/// The name of the condition that makes identity hashes the same in every JVM.
pub const IDENTITY: &str = "identity";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Timezone,
    Locale,
    Charset,
    Jdk,
    Property,
    Variable,
    Clock,
    /// Its value is a number, and after a `/` the one that holds outside its sites. So is a seed's.
    IterationOrder,
    Seed,
    /// Its name says which threads are held up, and its value for how many milliseconds.
    Delay,
    /// What earlier tests left under its names is put back. With no name, all that they left is listed.
    State,
    /// Its value is a test that runs first, in the same JVM.
    After,
    /// Its name is an entry of the class path, and its value those that take its place. Either may be empty.
    Library,
    /// It changes nothing, and has the run list what the test reads.
    Reads,
    /// The same for values: `all`, those of a `method`, or those at a `line`. Its value may name some.
    Values,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Condition {
    pub kind: Kind,
    pub name: String,
    pub value: String,
    /// With none, it holds everywhere.
    pub sites: Vec<Site>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub path: String,
    /// From 1.
    pub lines: RangeInclusive<u32>,
}

/// Something that a run depended on or, for state, that its earlier tests left.
#[derive(Clone, Debug, Deserialize)]
pub struct Read {
    pub kind: Kind,
    pub name: String,
    pub value: String,
    /// What the state was before.
    pub earlier: String,
    /// Empty if the line is not known.
    pub path: String,
    pub line: u32,
}

/// The sets of conditions that are worth trying, by where they come from.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// How the machine of the report differs from this one.
    Reported,
    /// The same with its properties, which an earlier test may have set.
    Properties,
    Chance(Kind),
    /// What often differs between machines and days.
    Usual,
    /// What this machine or this day may lack.
    Relief,
}

impl Kind {
    pub const OF_CHANCE: [Self; 3] = [Self::IterationOrder, Self::Seed, Self::Delay];

    /// Whether one JVM can run with and without it.
    pub fn suits_a_warm_jvm(self) -> bool {
        !matches!(self, Self::Charset | Self::Jdk | Self::Property | Self::Variable)
            && !matches!(self, Self::State | Self::After | Self::Library)
    }
}

impl Condition {
    pub fn new(kind: Kind, name: &str, value: impl ToString) -> Self {
        Self { kind, name: name.into(), value: value.to_string(), sites: Vec::new() }
    }

    pub fn is_of_chance(&self) -> bool {
        Kind::OF_CHANCE.contains(&self.kind) && self.name != IDENTITY
    }

    /// With its sites where these edits move them.
    pub fn after(&self, edits: &[Edit]) -> Self {
        Self { sites: self.sites.iter().map(|site| site.after(edits)).collect(), ..self.clone() }
    }
}

impl Site {
    pub fn line(path: &str, line: u32) -> Self {
        Self { path: path.into(), lines: line..=line }
    }

    /// A line that is replaced stands for all that replace it.
    fn after(&self, edits: &[Edit]) -> Self {
        let own = || edits.iter().filter(|edit| edit.path == self.path && matches!(edit.action, Action::Lines(_)));
        let moved = |line: u32, is_last: bool| {
            let around = own().find(|edit| edit.lines.contains(&(line - 1)));
            let start = around.map_or(line - 1, |edit| edit.lines.start);
            let above = own().filter(|edit| edit.lines.end <= start && Some(*edit) != around);
            let start = above.fold(start, |line, edit| line + edit.lines_written() - edit.lines.len() as u32);
            start + around.filter(|_| is_last).map_or(1, |edit| edit.lines_written().max(1))
        };
        Self { path: self.path.clone(), lines: moved(*self.lines.start(), false)..=moved(*self.lines.end(), true) }
    }
}

impl Read {
    pub fn site(&self) -> Option<Site> {
        (self.line > 0).then(|| Site::line(&self.path, self.line))
    }
}
