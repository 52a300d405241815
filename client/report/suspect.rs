//! A cause of any kind, as the JSON has it, and the excerpt of it that people are shown.

use std::collections::BTreeMap;
use std::path::Path;

use autofl::v1::{self, CauseKind, SourceLine};
use serde::Serialize;

use super::non_empty;
use crate::terminal::{in_line, one_line};

/// A member up to this long is shown whole.
const SHORT_MEMBER: usize = 12;
/// Lines shown on each side of a focus line.
const CONTEXT_LINES: u32 = 2;

#[derive(Serialize)]
pub struct Suspect {
    pub kind: &'static str,
    pub name: String,
    pub path: String,
    pub start_line: u32,
    pub end_line: u32,
    pub test: bool,
    pub score: f64,
    pub reasons: Vec<String>,
    pub commit: Option<Commit>,
    pub changed: bool,
    pub diff: Option<String>,
    pub owners: Vec<String>,
    pub focus_lines: Vec<u32>,
    #[serde(skip)]
    pub is_called_by_proven: bool,
    #[serde(skip)]
    pub votes: f64,
    /// Places in `runs`.
    pub named_by: Vec<u32>,
    #[serde(skip)]
    pub source: Vec<SourceLine>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub signals: BTreeMap<String, f64>,
}

#[derive(Serialize)]
pub struct Commit {
    pub id: String,
    pub author: String,
    pub subject: String,
}

impl From<v1::Commit> for Commit {
    fn from(v1::Commit { id, author, subject }: v1::Commit) -> Self {
        Self { id, author, subject }
    }
}

impl Commit {
    pub fn describe(&self) -> String {
        one_line(&format!("commit {} by {}: {}", autofl::text::first_chars(&self.id, 7), self.author, self.subject))
    }
}

impl From<v1::Cause> for Suspect {
    fn from(cause: v1::Cause) -> Self {
        let kind = match cause.kind() {
            CauseKind::Method | CauseKind::Unspecified => "method",
            CauseKind::Constructor => "constructor",
            CauseKind::Initializer => "initializer",
            CauseKind::Field => "field",
            CauseKind::Class => "class",
            CauseKind::Resource => "resource",
            CauseKind::Build => "build",
        };
        let v1::Cause {
            name,
            path,
            start_line,
            end_line,
            test,
            score,
            reasons,
            owners,
            focus_lines,
            votes,
            named_by,
            source,
            ..
        } = cause;
        let (commit, changed, diff) = (cause.commit.map(Commit::from), !cause.hunks.is_empty(), non_empty(cause.diff));
        Self {
            is_called_by_proven: cause.called_by_proven,
            signals: cause.signals.into_iter().collect(),
            kind,
            name,
            path,
            start_line,
            end_line,
            test,
            score,
            reasons,
            commit,
            changed,
            diff,
            owners,
            focus_lines,
            votes,
            named_by,
            source,
        }
    }
}

impl Suspect {
    /// The line to open first.
    pub fn line(&self) -> u32 {
        self.focus_lines.first().copied().unwrap_or(self.start_line)
    }

    /// As `path:line`, which terminals and editors can open.
    pub fn place(&self, prefix: &Path) -> String {
        in_line(&format!("{}:{}", prefix.join(&self.path).display(), self.line()))
    }

    /// A file goes by its name, since its path is shown beside it.
    pub fn title(&self) -> String {
        in_line(if self.name == self.path { self.path.rsplit('/').next().unwrap_or_default() } else { &self.name })
    }

    pub fn is_source(&self) -> bool {
        !matches!(self.kind, "resource" | "build")
    }

    /// Its commit and its owners, a line each.
    pub fn origin(&self) -> Vec<String> {
        let owners = (!self.owners.is_empty()).then(|| one_line(&format!("owned by {}", self.owners.join(", "))));
        self.commit.iter().map(Commit::describe).chain(owners).collect()
    }

    /// The lines worth reading first, without their common indentation. `None` stands for lines left out.
    pub fn excerpt(&self) -> Vec<Option<SourceLine>> {
        let is_near_focus =
            |line: &SourceLine| self.focus_lines.iter().any(|at| at.abs_diff(line.number) <= CONTEXT_LINES);
        let shows_head = self.source.len() <= SHORT_MEMBER || self.focus_lines.is_empty();
        let mut lines: Vec<Option<SourceLine>> = Vec::new();
        for (place, line) in dedent(&self.source).into_iter().enumerate() {
            if (shows_head && place < SHORT_MEMBER) || is_near_focus(&line) {
                lines.push(Some(line));
            } else if lines.last().is_some_and(Option::is_some) {
                lines.push(None);
            }
        }
        lines
    }

    /// One line of the excerpt, numbered, with an arrow at a focus line.
    pub fn numbered(&self, line: Option<&SourceLine>) -> String {
        let width = self.source.last().map_or(1, |last| last.number).to_string().len();
        let Some(line) = line else { return format!("  {:width$} ⋮", "") };
        let mark = if self.focus_lines.contains(&line.number) { '>' } else { ' ' };
        format!("{mark} {:width$} | {}", line.number, line.text).trim_end().into()
    }
}

/// In bytes.
pub fn common_indent(lines: &[SourceLine]) -> usize {
    let indent = |line: &SourceLine| line.text.len() - line.text.trim_start_matches([' ', '\t']).len();
    lines.iter().filter(|line| !line.text.trim().is_empty()).map(indent).min().unwrap_or(0)
}

fn dedent(lines: &[SourceLine]) -> Vec<SourceLine> {
    let indent = common_indent(lines);
    let shift = |line: &SourceLine| line.text.get(indent..).unwrap_or_default().replace('\t', "    ");
    lines.iter().map(|line| SourceLine { text: shift(line), spans: Vec::new(), ..*line }).collect()
}
