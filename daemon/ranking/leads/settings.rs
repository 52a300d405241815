//! The code that reads a setting which differs between this machine and the one where the tests failed.

use autofl::text::pattern;

use super::Lead;
use super::place::Place;
use super::trail::{Node, Trail};
use crate::error::Result;
use crate::ranking::rules::odds::{self, pointed};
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
const MOST_MEMBERS: usize = 200;

/// For each setting, the first reader on the way from the test.
pub fn readers(session: &Session, trail: &Trail) -> Result<Vec<Lead>> {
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
            let share = odds::of_doubt(trail.visit(node).map_or(0, |visit| visit.doubt)) / odds::of_doubt(0);
            leads.push(Lead::pointed(Place::of_member(member), pointed::SETTING * share, reason));
            break;
        }
    }
    Ok(leads)
}
