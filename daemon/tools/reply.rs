//! A tool's answer, and the pieces that answers share.

use std::ops::RangeInclusive;

use crate::error::Result;
use crate::index::Member;

/// A name that is echoed back is cut to this many characters.
const LONGEST_QUOTE: usize = 200;
const LONGEST_SUMMARY: usize = 200;

#[derive(Debug, Default)]
pub struct Reply {
    pub text: String,
    /// The call was malformed, or named nothing that exists.
    pub is_error: bool,
    /// The signatures of the members whose code or Javadoc the text shows.
    pub read: Vec<String>,
    /// The signatures of the methods that it only lists.
    pub listed: Vec<String>,
    /// The lines that it shows, with their files.
    pub shown: Vec<(String, RangeInclusive<u32>)>,
}

impl Reply {
    pub(super) fn error(text: String) -> Self {
        Self { text, is_error: true, ..Self::default() }
    }

    pub(super) fn line(&mut self, line: impl AsRef<str>) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        self.text.push_str(line.as_ref());
    }

    /// Adds a line that lists a member.
    pub(super) fn item(&mut self, member: Member, line: impl AsRef<str>) {
        self.line(line);
        self.listed.extend(member.is_code().then(|| member.signature()));
    }

    /// Says how many items a cap has left out, if any.
    pub(super) fn left_out(&mut self, total: usize, cap: usize) {
        if total > cap {
            self.line(format!("... and {} more.", total - cap));
        }
    }
}

pub fn quoted(text: &str) -> String {
    format!("`{}`", text.trim().chars().take(LONGEST_QUOTE).collect::<String>())
}

/// Such as `src/Cart.java:12`, which the tools also take as a name.
pub fn place(member: Member) -> String {
    format!("{}:{}", member.file.path(), member.start_line())
}

/// The first sentence of a member's own Javadoc, or nothing.
pub fn summary(member: Member) -> Result<String> {
    Ok(member.javadoc()?.map(|text| first_sentence(&text)).unwrap_or_default())
}

/// The first sentence of a doc comment, on one line.
pub fn first_sentence(doc: &str) -> String {
    let description = doc.lines().take_while(|line| !line.starts_with('@'));
    let words = description.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
    let words = words.replace("<p>", "").replace("</p>", "");
    let sentence = words.find(". ").map_or(words.as_str(), |stop| &words[..=stop]);
    sentence.trim().chars().take(LONGEST_SUMMARY).collect()
}
