//! One difference from the snapshot: a hunk put back, or a file of a model's patch.

use std::ops::Range;
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    /// In the snapshot, relative to the repository.
    pub path: String,
    /// The snapshot's lines, from 0. It is empty where nothing is replaced, and then begins at the line after.
    pub lines: Range<u32>,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// Replaces the lines with this text.
    Lines(Rc<[u8]>),
    /// Replaces the file, or makes it.
    Write(File),
    Delete,
    MoveTo(String),
    SetExecutable(bool),
    /// Ends every line with CRLF, or with LF.
    SetCrlf(bool),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct File {
    pub kind: FileKind,
    /// A link's is its target.
    pub content: Rc<[u8]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FileKind {
    Plain,
    Executable,
    Link,
}

impl Edit {
    pub fn of_file(path: &str, action: Action) -> Self {
        Self { path: path.into(), lines: 0..0, action }
    }

    /// From 1. A deletion counts as the line before it, and a whole file as its first.
    pub fn named_lines(&self) -> (u32, u32) {
        let last = self.lines.end.max(1);
        ((self.lines.start + 1).min(last), last)
    }

    /// The text that it writes in place of its lines.
    pub fn text(&self) -> &[u8] {
        match &self.action {
            Action::Lines(text) => text,
            _ => &[],
        }
    }

    pub fn lines_written(&self) -> u32 {
        self.text().split_inclusive(|&byte| byte == b'\n').count() as u32
    }
}
