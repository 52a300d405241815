//! The members, headers and imports that the hunks of a source file touch.

use std::ops::Range;

use super::edits::{Edit, Nature};
use super::place::{Part, Place, Subject, named_lines};
use super::terms::Terms;
use crate::error::Result;
use crate::index::{File, Member, Type};
use crate::languages::Language;
use crate::languages::facts::{LineRole, SourceText, Wording};
use crate::ranking::candidates::can_be_at_fault;
use crate::session::{Difference, Hunk, HunkKind, Session};

const MOST_BYTES_FOR_LITERALS: usize = 4000;
/// In a hunk over more places, nobody can tell which of them lost a word.
const MOST_PLACES_SHARING: usize = 3;

pub fn of(session: &Session, language: &dyn Language, hunks: &[(usize, &Hunk)]) -> Result<Vec<Edit>> {
    let Some(file) = session.snapshot.file_at(&hunks[0].1.path) else {
        return Ok(hunks.iter().map(|&(number, hunk)| unindexed(language, number, hunk)).collect());
    };
    let reader = Reader { session, file, source: &*file.source()?, hunks };
    let mut edits: Vec<_> = hunks.iter().flat_map(|&(number, hunk)| reader.edits(number, hunk)).collect();
    if edits.iter().any(|edit| edit.nature == Nature::NewFailingTest) {
        let added = edits.iter_mut().filter(|edit| matches!(edit.nature, Nature::Addition | Nature::Imports));
        added.for_each(|edit| edit.nature = Nature::BesideNewTest);
    }
    Ok(edits)
}

fn unindexed(language: &dyn Language, number: usize, hunk: &Hunk) -> Edit {
    let symbols =
        Some(&hunk.removed).filter(|_| hunk.kind == HunkKind::Deleted).and_then(|text| language.read(text, None));
    let class = symbols.and_then(|read| {
        let names = [read.symbols.package, read.symbols.types.first()?.name].map(|name| read.symbols.name(name));
        Some(names.join(".").trim_start_matches('.').to_owned())
    });
    let subject = Subject::Source(class.unwrap_or(hunk.path.to_string()));
    let place = Place { subject, path: hunk.path.clone(), lines: named_lines(&hunk.lines, u32::MAX) };
    let note = if hunk.kind == HunkKind::Deleted { "the file was deleted" } else { "the file is not indexed" };
    let edit = Edit::new(place, Part { hunk: number, lines: hunk.lines.clone() }).noting(note);
    Edit { gone: terms(language.wording(&hunk.removed)), text: hunk.removed.clone(), ..edit }
}

struct Reader<'a> {
    session: &'a Session,
    file: File<'a>,
    source: &'a SourceText,
    hunks: &'a [(usize, &'a Hunk)],
}

impl<'a> Reader<'a> {
    fn edits(&self, number: usize, hunk: &Hunk) -> Vec<Edit> {
        let end = self.source.last_line() + 1;
        let lines = hunk.lines.start.min(end)..hunk.lines.end.min(end);
        let whole = Part { hunk: number, lines: lines.clone() };
        if hunk.kind != HunkKind::Lines {
            let head = self.file.types().next().map_or(1, |class| self.source.line_of(class.decl.body_start));
            let edit = Edit::new(self.outside_members(&(head..head + 1)), whole);
            let is_renamed = hunk.kind == HunkKind::Renamed;
            let note = if is_renamed { format!("it was {}", hunk.removed) } else { "the file changed".into() };
            return vec![Edit { nature: Nature::Imports, ..edit }.noting(note)];
        }

        let added = hunk.overwritten.as_deref().unwrap_or(self.source.text_of(&lines));
        let Some(Difference { old, new, turns }) = &self.session.differences[number] else {
            let documented =
                |member: &Member| member.decl.extent.doc.contains(&self.source.start_of(lines.end).saturating_sub(2));
            let member = self.member_over(&lines).or_else(|| self.file.members().find(documented));
            let place = member.map_or_else(|| self.outside_members(&lines), Place::of_member);
            return vec![Edit::new(place, whole).cosmetic("comments or formatting")];
        };
        let (old, new) = (Terms::of(old), Terms::of(new));
        let (gone, came) = (old.new_against(&new), new.new_against(&old));

        let mut places = self.places(&lines, &came);
        if places.is_empty() {
            places.push((self.place_of_deletion(hunk, &lines), lines.clone()));
        }
        let count = places.len();
        let edit = |(place, own): (Place, Range<u32>)| {
            let text = if count == 1 { added } else { self.source.text_of(&own) };
            let mut edit = Edit::new(place, Part { hunk: number, lines: own });
            edit.came =
                if count == 1 { came.clone() } else { terms(self.file.language().wording(text)).new_against(&old) };
            edit.text = text.into();
            if count <= MOST_PLACES_SHARING {
                edit.gone = gone.clone();
                edit.text += &hunk.removed;
            }
            self.judged(edit, hunk).sized(hunk, turns.div_ceil(count))
        };
        places.into_iter().map(edit).collect()
    }

    /// The innermost member around all these lines, or around this gap between two.
    fn member_over(&self, lines: &Range<u32>) -> Option<Member<'a>> {
        let (first, last) =
            if lines.is_empty() { (lines.start - 1, lines.start) } else { (lines.start, lines.end - 1) };
        let around = self.file.members().filter(|member| member.start_line() <= first && last <= member.end_line());
        around.min_by_key(|member| member.end_line() - member.start_line())
    }

    /// Each member with code among the lines, and each run of other code.
    fn places(&self, lines: &Range<u32>, came: &Terms) -> Vec<(Place, Range<u32>)> {
        let within = |member: &Member| member.start_line().max(lines.start)..(member.end_line() + 1).min(lines.end);
        let mut members: Vec<_> = self.file.members().filter(|member| !within(member).is_empty()).collect();
        let is_free = |line: &u32| !members.iter().any(|member| member.lines().contains(line));
        let is_code = |line: &u32| self.file.language().line_role(self.source.line(*line)) != LineRole::Idle;
        let others: Vec<_> = lines.clone().filter(is_code).filter(is_free).collect();

        // Members nest, and several may share a line.
        if let Some(inner) = self.member_over(lines).filter(|_| members.len() > 1) {
            members.retain(|member| inner.start_line() <= member.start_line() && member.end_line() <= inner.end_line());
            let has_news = |member: &Member| {
                Terms::of([self.source.slice(&member.decl.extent.bytes)]).iter().any(|it| came.has(it))
            };
            if members.iter().any(has_news) {
                members.retain(has_news);
            }
        }
        let runs = others.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[run.len() - 1] + 1);
        let members = members.iter().map(|member| (Place::of_member(*member), within(member)));
        members.chain(runs.map(|run| (self.outside_members(&run), run))).collect()
    }

    fn place_of_deletion(&self, hunk: &Hunk, lines: &Range<u32>) -> Place {
        if let Some(member) = self.member_over(lines) {
            return Place::of_member(member);
        }
        let (language, outside) = (self.file.language(), self.outside_members(lines));
        let next = self.file.members().find(|member| member.start_line() == lines.end);
        match (language.members_in(&hunk.removed).into_iter().next(), &outside.subject) {
            (Some((kind, name)), &Subject::Class(class)) => {
                Place { subject: Subject::DeletedMember(class, kind, name), ..outside }
            }
            _ if language.annotations(&hunk.removed).is_empty() => outside,
            _ => next.map_or_else(|| self.outside_members(&(lines.start..lines.end + 1)), Place::of_member),
        }
    }

    fn outside_members(&self, lines: &Range<u32>) -> Place {
        let lines = named_lines(lines, self.source.last_line());
        let holds = |class: &Type| (class.decl.extent.start_line..=class.decl.extent.end_line).contains(lines.end());
        match self.file.types().filter(holds).last().or(self.file.types().next()) {
            Some(class) => Place::in_class(class, lines),
            None => Place { subject: Subject::Source(self.file.path().into()), path: self.file.path().into(), lines },
        }
    }

    /// A member's strings, or those of a whole class.
    fn literals_of(&self, place: &Place) -> Terms {
        let bytes = match place.subject {
            Subject::Member(id) => &self.session.snapshot.member(id).decl.extent.bytes,
            Subject::Class(id) => &self.session.snapshot.class(id).decl.extent.bytes,
            _ => &(0..0),
        };
        let text =
            Some(self.source.slice(bytes)).filter(|text| text.len() <= MOST_BYTES_FOR_LITERALS && text.contains('"'));
        Terms::of(text.into_iter().flat_map(|text| self.file.language().wording(text).texts))
    }

    fn judged(&self, mut edit: Edit, hunk: &Hunk) -> Edit {
        let first_class = self.file.types().next().map(|class| class.decl.extent.start_line);
        let is_above_classes = Some(*edit.place.lines.end()) < first_class;
        edit.holds = self.literals_of(&edit.place);
        match &edit.place.subject {
            &Subject::Member(id) => {
                let member = self.session.snapshot.member(id);
                edit.text.extend([" ", member.name(), " ", member.home_name()]);
                edit.is_in_method =
                    can_be_at_fault(member) && self.source.line_of(member.decl.body_start) < edit.part.lines.end;
                let is_whole =
                    edit.part.lines.contains(&member.start_line()) && edit.part.lines.contains(&member.end_line());
                edit.is_new = is_whole && !hunk.removed.contains(member.name());
                if edit.is_new && self.session.failures.iter().any(|failure| failure.test == Some(id)) {
                    return Edit { nature: Nature::NewFailingTest, ..edit }
                        .noting("the failing test is new, so it may expose an old bug");
                }
                edit.nature = if edit.is_new { Nature::Addition } else { Nature::Change };
                return if edit.is_new { edit.noting("it is new") } else { edit };
            }
            Subject::DeletedMember(..) => edit.notes.push("it was deleted".into()),
            // An import matters if it takes the same name from elsewhere.
            _ if is_above_classes => {
                let above_classes =
                    self.hunks.iter().filter(|(_, it)| it.commit == hunk.commit && Some(it.lines.start) <= first_class);
                let removed = above_classes.flat_map(|(_, it)| it.removed.lines());
                let old = Terms::of(removed.filter_map(|line| line.rsplit('.').next()));
                let simple = |line: u32| self.source.line(line).rsplit('.').next().map(|name| Terms::of([name]));
                let is_swap = edit.part.lines.clone().filter_map(simple).any(|name| name.iter().any(|it| old.has(it)));
                edit.nature =
                    if is_swap && hunk.lines.len() == edit.part.lines.len() { Nature::Swap } else { Nature::Imports };
            }
            _ if hunk.removed.is_empty() && edit.part.lines.len() < hunk.lines.len() => edit.nature = Nature::Addition,
            _ => {}
        }
        edit.text.extend([" ", self.file.stem()]);
        edit
    }
}

fn terms(mut wording: Wording) -> Terms {
    wording.drop_plain_names();
    Terms::of(wording.words())
}
