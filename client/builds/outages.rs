//! The words in which builds say that something outside the repository was missing or exhausted.

use std::sync::LazyLock;

use autofl::secrets::masked;
use autofl::text::pattern;
use regex::Regex;

use crate::proof::Outage;
use crate::terminal::excerpt;

pub const DOWNLOAD: &str = "a download failed";

struct Sign {
    what: &'static str,
    /// Its group `about`, if it has one, is what a change would have to bring to be the cause.
    words: &'static str,
    /// Whether any change may be the cause, as one that fills the disk is.
    may_be_any_change: bool,
}

const SIGNS: [Sign; 6] = [
    Sign {
        what: DOWNLOAD,
        words: concat!(
            r"(?:Could not transfer (?:artifact|metadata)|Could not (?:GET|HEAD)|Error downloading)",
            r".*?https?://(?:[^/@\s]*@)?(?<about>[\w.\-]+)",
        ),
        may_be_any_change: false,
    },
    Sign {
        what: "Docker is not available",
        words: "Could not find a valid Docker environment|Cannot connect to the Docker daemon|Previous attempts to find a Docker",
        may_be_any_change: false,
    },
    Sign {
        what: "a port is in use",
        words: r"[Pp]ort (?<about>\d+) (?:is|was) already in use|Address already in use",
        may_be_any_change: true,
    },
    Sign { what: "the disk is full", words: "No space left on device|Disk quota exceeded", may_be_any_change: true },
    Sign {
        what: "a JVM was killed",
        words: r"JVM was killed \(exit code|Exit Code: 137|exit value 137|daemon disappeared unexpectedly|^Killed$|\d+ Killed ",
        may_be_any_change: true,
    },
    Sign {
        what: "the machine ran out of memory",
        words: "insufficient memory for the Java Runtime|Cannot allocate memory",
        may_be_any_change: true,
    },
];

pub fn patterns() -> impl Iterator<Item = String> {
    SIGNS.iter().map(|sign| sign.words.replace("?<about>", ""))
}

/// Also says whether the change brings what it is about. `added` is the text of the change's own lines.
pub fn find(text: &str, added: &str) -> Option<(Outage, bool)> {
    static EACH: LazyLock<Vec<Regex>> = LazyLock::new(|| SIGNS.iter().map(|sign| pattern(sign.words)).collect());
    SIGNS.iter().zip(EACH.iter()).find_map(|(sign, words)| {
        let (line, found) = text.lines().find_map(|line| Some((line, words.captures(line.trim())?)))?;
        let is_brought = found
            .name("about")
            .is_some_and(|it| pattern(&format!(r"\b{}\b", regex::escape(it.as_str()))).is_match(added));
        let from = found.get(0).map_or(0, |it| it.start());
        let line = if line.len() > 300 { &line.trim()[from..] } else { line };
        let may_be_the_change = sign.may_be_any_change || is_brought;
        Some((Outage { what: sign.what, line: excerpt(&masked(line), 600), may_be_the_change }, is_brought))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_sign_is_found_in_a_tool_s_words() {
        for (what, line) in [
            (
                DOWNLOAD,
                "Could not transfer artifact com.example:tax:pom:2.0 from/to central (http://127.0.0.1:18503/m2): transfer \
                failed for http://127.0.0.1:18503/m2/com/example/tax/2.0/tax-2.0.pom, status: 503 Service Unavailable",
            ),
            (
                DOWNLOAD,
                "> Could not GET 'http://127.0.0.1:18503/m2/com/example/tax/2.0/tax-2.0.pom'. Received status code 503 \
                from server: Service Unavailable",
            ),
            (
                DOWNLOAD,
                "java.io.IOException: Error downloading [https://example.com/a.zip] to /tmp/a.zip: Read timed out",
            ),
            (
                "Docker is not available",
                "Could not find a valid Docker environment. Please see logs and check configuration",
            ),
            ("a port is in use", "Web server failed to start. Port 8080 was already in use."),
            ("a port is in use", "java.net.BindException: Address already in use"),
            ("the disk is full", "java.io.IOException: No space left on device"),
            ("a JVM was killed", "[ERROR] Process Exit Code: 137"),
            ("a JVM was killed", "Killed"),
            ("a JVM was killed", "/bin/sh: line 1:  4242 Killed                  java -jar booter.jar"),
            (
                "the machine ran out of memory",
                "# There is insufficient memory for the Java Runtime Environment to continue.",
            ),
        ] {
            assert_eq!(find(line, "").map(|(outage, _)| outage.what), Some(what), "{line}");
        }
        assert_eq!(find("Could not find artifact a:b:jar:9.9 in central (https://repo.example.com/m2)", ""), None);
    }

    #[test]
    fn a_host_or_port_that_the_change_brings_may_be_its_fault() {
        let is_brought =
            |line, added| find(line, added).is_some_and(|(outage, is_brought)| is_brought && outage.may_be_the_change);
        assert!(is_brought("Could not GET 'https://new.example.com/a'", "url 'https://new.example.com'"));
        assert!(is_brought("Port 9090 was already in use", "server.port=9090"));
        assert!(!is_brought("Port 9090 was already in use", "timeout=19090"));
    }
}
