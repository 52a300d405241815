//! Reads the errors of javac and kotlinc.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use autofl::text::{first_chars, pattern};
use regex::Regex;

use crate::proof::CompileError;

const JAVAC: &str = r"^\s*(?<path>\S.*?\.java):(?<line>\d+): error";
const KOTLINC: &str = r"^e: (?:file://)?(?<path>.*?\.kts?):[ (]*(?<line>\d+)";
pub const HEADS: [&str; 2] = [JAVAC, KOTLINC];
/// javac quotes the line, points into it, and then names the symbol and the candidates.
const MOST_LINES_AN_ERROR: usize = 8;
const LONGEST_LINE: usize = 400;

/// `wordings` are a build tool's own patterns for an error's first line. Relative paths begin in `folder`.
pub fn compile_errors(log: &str, wordings: &[&str], repo: &Path, folder: &Path) -> Vec<CompileError> {
    // Details are indented or name the symbol, under any prefix of the build tool's.
    static DETAIL: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(\[\w+\])?\s{2,}\S"));
    static PLACE_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[\d,:\])\s]*"));
    // javac names a class with its package only when a build tool calls it as a library.
    static PACKAGE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(?:[a-z]\w*\.)+([A-Z])"));
    let heads: Vec<_> = HEADS.iter().chain(wordings).map(|it| pattern(it)).collect();
    let (mut errors, mut room, prefix) = (Vec::<CompileError>::new(), 0, format!("{}/", repo.display()));
    for line in log.lines().map(str::trim_end) {
        let shown = || first_chars(&line.replace(&prefix, ""), LONGEST_LINE).to_owned();
        if let Some(head) = heads.iter().find_map(|head| head.captures(line)) {
            let file = folder.join(head["path"].replace("%20", " "));
            let path = file.strip_prefix(repo).unwrap_or(&file).display().to_string();
            errors.push(CompileError {
                path,
                line: head["line"].parse().unwrap_or(1),
                symbols: Vec::new(),
                complaint: PACKAGE
                    .replace_all(&PLACE_END.replace(&line[head.get(0).map_or(0, |it| it.end())..], ""), "$1")
                    .into(),
                text: shown(),
            });
            room = MOST_LINES_AN_ERROR;
        } else if let Some(last) = errors.last_mut().filter(|_| room > 0) {
            // The quoted line may have no indentation.
            let is_detail = DETAIL.is_match(line) || room > MOST_LINES_AN_ERROR - 2 && !line.starts_with('[');
            room = if is_detail { room - 1 } else { 0 };
            if is_detail {
                last.text += &format!("\n{}", shown());
            }
        }
    }
    errors.iter_mut().for_each(|error| error.symbols = symbols_in(&error.text));
    // A build tool may repeat them in its summary.
    let mut seen = HashSet::new();
    errors
        .retain(|error| seen.insert((error.path.clone(), error.line, error.symbols.clone(), error.complaint.clone())));
    errors
}

fn symbols_in(text: &str) -> Vec<String> {
    static SYMBOL: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"symbol:\s+\w+ (?:<.*>)?(\w+)|(?:method|constructor|for) (?:<.*>)?(\w+)[ (]|(\w+)(?:\(.*\))? (?:has \w+ access|is not public)|Unresolved reference:? '?(\w+)",
        )
    });
    SYMBOL.captures_iter(text).filter_map(|it| Some(it.iter().skip(1).flatten().next()?.as_str().to_owned())).collect()
}
