//! Where a cause may lie.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use crate::index::{Member, MemberId, Snapshot, Type, TypeId};
use crate::languages::facts::MemberKind;
use crate::project::Role;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Place {
    pub subject: Subject,
    pub path: Arc<str>,
    pub lines: RangeInclusive<u32>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    Member(MemberId),
    /// Its header, its file's imports, or other source outside its members.
    Class(TypeId),
    /// With its class and its short signature.
    DeletedMember(TypeId, MemberKind, String),
    /// A source file that is gone, declares no class or is not indexed, by its class's or frame's name or else its path.
    Source(String),
    Resource,
    Build,
}

impl Subject {
    /// For a file that is not source.
    pub fn of_file(path: &str) -> Self {
        if Role::of(path) == Role::Build { Self::Build } else { Self::Resource }
    }
}

/// What one hunk changed in a place.
#[derive(Clone)]
pub struct Part {
    /// A place among the session's hunks.
    pub hunk: usize,
    /// Those of its lines that lie in the place.
    pub lines: Range<u32>,
}

impl Place {
    pub fn of_member(member: Member) -> Self {
        Self { subject: Subject::Member(member.id), path: member.file.path().into(), lines: member.lines() }
    }

    pub fn in_class(class: Type, lines: RangeInclusive<u32>) -> Self {
        Self { subject: Subject::Class(class.id), path: class.file.path().into(), lines }
    }

    /// The member that holds the first of these lines, or else just the lines.
    pub fn at(snapshot: &Snapshot, path: &str, lines: &RangeInclusive<u32>) -> Self {
        let (file, first) = (snapshot.file_at(path), *lines.start().max(&1));
        let subject = match file.map(|file| file.member_at(first)) {
            Some(Some(member)) => return Self::of_member(member),
            Some(None) => Subject::Source(path.into()),
            None => Subject::of_file(path),
        };
        Self { subject, path: path.into(), lines: first..=first.max(*lines.end()) }
    }

    pub fn member(&self) -> Option<MemberId> {
        if let Subject::Member(id) = self.subject { Some(id) } else { None }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.path == other.path && self.lines.start() <= other.lines.end() && other.lines.start() <= self.lines.end()
    }
}

/// The lines to name for a hunk's. A deletion counts as the line before it.
pub fn named_lines(lines: &Range<u32>, last_line: u32) -> RangeInclusive<u32> {
    let last = lines.end.saturating_sub(1).clamp(1, last_line);
    lines.start.min(last)..=last
}
