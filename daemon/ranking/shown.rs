//! A file and its hunks as they may be shown: source as it is, and any other text masked or withheld.

use std::ops::Range;
use std::sync::Arc;

use autofl::text::first_chars;

use super::leads::FileText;
use crate::error::Result;
use crate::index::File;
use crate::languages::facts::SourceText;
use crate::project;
use crate::session::{Hunk, HunkKind, Session};

const LONGEST_LINE: usize = 400;

pub enum Shown<'a> {
    Source(File<'a>, Arc<SourceText>),
    Other(FileText),
}

impl<'a> Shown<'a> {
    /// `None` if it is withheld.
    pub fn of(session: &'a Session, path: &str) -> Result<Option<Self>> {
        Ok(match session.snapshot.file_at(path) {
            Some(file) => Some(Self::Source(file, file.source()?)),
            None if project::withholds(&session.snapshot, &session.repo, path) => None,
            None => Some(Self::Other(FileText::read(session, path))),
        })
    }

    pub fn text(&self) -> &SourceText {
        match self {
            Self::Source(_, source) => source,
            Self::Other(file) => &file.masked,
        }
    }

    /// What a hunk removed, and those of its `lines` that it added, each cut to `most` lines.
    pub fn diff(&self, hunk: &Hunk, lines: &Range<u32>, most: usize) -> String {
        if matches!(hunk.kind, HunkKind::Renamed | HunkKind::Opaque) {
            let renaming = || format!("rename from {}\nrename to {}\n", hunk.removed, hunk.path);
            return if hunk.removed.is_empty() { String::new() } else { renaming() };
        }
        let visible =
            |text: &str| if let Self::Other(file) = self { file.mask(&hunk.lines, text) } else { text.into() };
        let added = hunk.overwritten.as_deref().map_or_else(|| self.text().text_of(lines).into(), visible);
        let mut diff = format!("@@ line {} @@\n", lines.start);
        for (sign, text) in [('-', visible(&hunk.removed)), ('+', added)] {
            diff.extend(text.lines().take(most).map(|line| format!("{sign}{}\n", first_chars(line, LONGEST_LINE))));
            if let more @ 1.. = text.lines().count().saturating_sub(most) {
                diff += &format!("{sign}… {more} more\n");
            }
        }
        diff
    }
}
