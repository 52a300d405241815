//! The code that reads a setting which differs between this machine and the one where the tests failed.

use autofl::text::pattern;

use super::Lead;
use super::place::Place;
use super::trail::{Node, Trail};
use crate::error::Result;
use crate::ranking::rules::odds::pointed;
use crate::session::{Session, Setting};

/// Each kind, what it is called, and the words of a line that depends on it.
const READERS: [(&str, &str, &str); 3] = [
    (
        "timezone",
        "the time zone",
        r"systemDefault|TimeZone\.getDefault|(?:Local\w+|Zoned\w+|Offset\w+)\.now\(\)|Calendar\.getInstance\(\)|SimpleDateFormat\(|GregorianCalendar\(",
    ),
    (
        "locale",
        "the locale",
        r#"Locale\.getDefault|to(?:Lower|Upper)Case\(\)|Format\.get\w*Instance\(\)|DecimalFormat\(|format\("[^"]*%[,.\d]*f|ofLocalized|ofPattern\("[^"]*(?:MMM|EEE)[^"]*"\)"#,
    ),
    ("jdk", "the JDK", r"java\.(?:specification\.)?version|Runtime\.version\(\)|setAccessible\(true\)"),
];
const SPOKEN_OF: [&str; 2] = ["expectation", "dangling"];
const MOST_MEMBERS: usize = 200;

/// For each setting, the first reader on the way from the test. It outweighs the edits that the failure does not speak of.
pub fn readers(session: &Session, trail: &Trail, edits: &[Lead]) -> Result<Vec<Lead>> {
    let is_spoken_of = |it: &&Lead| it.signals.iter().any(|(name, value)| SPOKEN_OF.contains(name) && *value > 0.0);
    let others = edits.iter().filter(|it| !is_spoken_of(it)).map(|it| it.odds).sum::<f64>();
    let mut leads = Vec::new();
    for setting in &session.settings {
        let Some((_, name, words)) = READERS.iter().find(|it| it.0 == setting.kind) else { continue };
        let words = pattern(words);
        for &node in trail.nodes.iter().take(MOST_MEMBERS) {
            let Node::Member(id) = node else { continue };
            let (member, Setting { there, here, .. }) = (session.snapshot.member(id), setting);
            let source = member.file.source()?;
            let Some(line) = member.lines().find(|&line| words.is_match(source.line(line))) else { continue };
            let reason =
                format!("line {line} depends on {name}, which was {there} where it failed, and is {here} here");
            leads.push(Lead::pointed(Place::of_member(member), pointed::SETTING * (1.0 + others), reason));
            break;
        }
    }
    Ok(leads)
}
