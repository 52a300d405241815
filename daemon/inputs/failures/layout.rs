//! Undoes what logging did to the lines of a trace.

use std::borrow::Cow;
use std::sync::LazyLock;

use autofl::text::pattern;
use regex::Regex;

/// Puts a trace that was written on one line, as in a JSON log or GZoltar's tests.csv, back on many.
pub fn unfold(line: &str) -> Cow<'_, str> {
    static FRAME_THEN_MORE: LazyLock<Regex> = LazyLock::new(|| pattern(r":[0-9]+\)\s+at [A-Za-z]"));
    static BREAK: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"\s+(?:at [^ ()]+\([^()]*\)|Caused by: |Suppressed: |\.\.\. [0-9]+ (?:more|common))")
    });
    if line.contains(r"\n\tat ") {
        line.replace(r"\r", "").replace(r"\n", "\n").replace(r"\t", "\t").replace(r#"\""#, "\"").into()
    } else if FRAME_THEN_MORE.is_match(line) {
        BREAK.replace_all(line, "\n$0")
    } else {
        line.into()
    }
}

/// The line without what CI servers and build tools put before it. Its own indentation stays.
pub fn unprefixed(line: &str) -> &str {
    static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
        let time = r"(?:[^\t]+\t[^\t]+\t)?\[?(?:[0-9]{4}-[0-9]{2}-[0-9]{2}[T ])?[0-9]{2}:[0-9]{2}:[0-9]{2}[.,0-9]*(?:Z|[+-][0-9:]{4,5})?\]?(?: [0-9]{2}[OE]\+?)?";
        let level = r" *\[(?:ERROR|INFO|WARN|WARNING|DEBUG|error|info|warn|junit|junitlauncher|java|testng|exec|stdout|stderr)\]";
        let others = r"##\[[a-z]+\]|(?:Error|Warning): |#[0-9]+ [0-9]+\.[0-9]+|[a-z][a-z0-9_.-]* +\|";
        pattern(&format!("^(?:(?:{time}|{level}|{others}) ?)+"))
    });
    PREFIX.find(line).map_or(line, |prefix| &line[prefix.end()..])
}

/// The tag with which a parallel Maven build begins a module's lines, what follows it, and whether that has a level.
pub fn tagged(line: &str) -> Option<(&str, &str, bool)> {
    // With the limit in the pattern, Unicode's letters would take megabytes in each thread that uses it.
    const LONGEST_TAG: usize = 100;
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^\[([\w.\- ]+)\](?: |$)(\[(?:ERROR|INFO|WARN|WARNING|DEBUG)\])?"));
    let found = TAG.captures(line).filter(|found| found[1].len() <= LONGEST_TAG)?;
    let rest = &line[found.get(2).map_or(found[0].len(), |level| level.start())..];
    Some((found.get(1)?.as_str(), rest, found.get(2).is_some()))
}
