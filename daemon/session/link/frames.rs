//! Finds the file and method of each frame.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use autofl::text::some_of;

use super::nearness;
use super::renamed::{RenamedFrames, Site};
use super::unindexed::UnindexedFrames;
use crate::frameworks::generators::{MAPPER_ANNOTATION, mapper_of};
use crate::frameworks::testing::intercepts_for_mock;
use crate::index::{File, Member, Snapshot, Type};
use crate::inputs::failures as reported;
use crate::languages::facts::MemberKind;
use crate::languages::kotlinc;
use crate::session::{Frame, Thrown};

/// Of a trace that never enters the repository, only the top is kept.
const FOREIGN_FRAMES: usize = 10;

pub struct FrameLinker<'a> {
    pub snapshot: &'a Snapshot,
    /// Files where a frame's line lies outside its method.
    shifted: BTreeSet<&'a str>,
    renamed: RenamedFrames<'a>,
    unindexed: UnindexedFrames<'a>,
}

impl<'a> FrameLinker<'a> {
    pub fn new(snapshot: &'a Snapshot, repo: &'a Path, line_maps: &'a HashMap<String, String>) -> Self {
        let (renamed, unindexed) =
            (RenamedFrames::new(snapshot, repo, line_maps), UnindexedFrames::new(snapshot, repo));
        Self { snapshot, shifted: BTreeSet::new(), renamed, unindexed }
    }

    /// About the frames that could not be linked exactly.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let unindexed = self.unindexed.linked.iter().map(String::as_str).collect();
        [
            ("the traces' lines do not fit", self.shifted.clone(), "; if the source has changed, run the tests again"),
            (
                "the traces have lines from inline functions in",
                self.renamed.unmapped.clone(),
                ", and no class file of today's source says which; run the tests again in this folder",
            ),
            ("the traces pass through files that are not indexed, so only their lines can be named:", unindexed, ""),
        ]
        .into_iter()
        .filter(|(_, files, _)| !files.is_empty())
        .map(|(before, files, after)| format!("{before} {}{after}", some_of(files)))
    }

    /// `near` is a path in the module that failed, as far as that is known.
    pub fn link(&mut self, thrown: &reported::Thrown, near: &str) -> Thrown {
        let mut frames: Vec<Frame> = Vec::new();
        let mut foreign = Vec::new();
        let intercepts = |at: usize| intercepts_for_mock(&thrown.frames[at].class);
        let is_mocked = |at: usize| at > 0 && intercepts(at - 1) && !intercepts(at);
        for (_, frame) in thrown.frames.iter().enumerate().filter(|&(at, it)| !it.is_generated() && !is_mocked(at)) {
            if let Some(method) = self.mapper_method(frame, near) {
                let line = method.start_line();
                frames.push(Frame { line, ..linked(frame, Some(method.file), Some(method)) });
                continue;
            }
            let file = self.file_of(frame, near);
            if let Some(sites) = self.renamed.sites(frame, file, near) {
                sites.into_iter().for_each(|site| self.add_site(&mut frames, frame, site));
                continue;
            }
            foreign.extend(file.is_none().then_some((frames.len(), frame)));
            let exact = file.and_then(|file| member_around(file, frame));
            let named = || nearest_namesake(file.filter(|&file| !is_in_static_field(file, frame))?, frame);
            // A bridge method repeats the frame above it, with the line of the class's declaration.
            let is_repeat =
                frames.last().is_some_and(|above| above.class == frame.class && above.method == frame.method);
            if file.is_some() && exact.is_none() && is_repeat && !frame.method.starts_with('<') {
                continue;
            }
            let member = exact.or_else(named);
            let shifted = member.filter(|it| exact.is_none() && frame.line > 0 && it.kind() == MemberKind::Method);
            self.shifted.extend(shifted.map(|member| member.file.path()));
            frames.push(linked(frame, file, member));
        }
        let own = Vec::from_iter(frames.iter().filter(|frame| frame.file.is_some()).map(|frame| frame.class.as_str()));
        let paths = foreign.into_iter().filter_map(|(at, it)| Some((at, self.unindexed.path_of(it, &own, near)?)));
        Vec::from_iter(paths).into_iter().for_each(|(at, path)| frames[at].unindexed = Some(path.into()));
        frames.truncate(frames.iter().rposition(Frame::is_in_repository).map_or(FOREIGN_FRAMES, |last| last + 1));
        frames.shrink_to_fit();
        Thrown { exception: thrown.exception.clone(), message: thrown.message.clone(), frames }
    }

    fn add_site(&mut self, frames: &mut Vec<Frame>, frame: &reported::Frame, Site { file, member, line }: Site<'a>) {
        let mut new =
            Frame { line: line.unwrap_or(0), is_inlined: line.is_none(), ..linked(frame, Some(file), member) };
        // `total$default` and a lambda's bridges only pass the call on to the frame above.
        let passes_on = new.line == 0 && !new.is_inlined || frame.method.ends_with(kotlinc::DEFAULTS);
        if passes_on && new.member.is_some() && frames.last().is_some_and(|above| above.member == new.member) {
            return;
        }
        if let Some(member) = member {
            new.class = member.owner().map_or(new.class, Type::binary_name);
            if new.line > 0 && member.kind() == MemberKind::Method && !member.lines().contains(&new.line) {
                self.shifted.insert(file.path());
            }
        }
        frames.push(new);
    }

    /// The declaration that a frame in a generated mapper implements.
    fn mapper_method(&self, frame: &reported::Frame, near: &str) -> Option<Member<'a>> {
        let mapper = self.snapshot.type_qualified(mapper_of(&frame.class)?, near)?;
        let method = mapper.members().find(|member| member.name() == frame.source_method() && !member.has_body())?;
        mapper.annotations().iter().any(|annotation| annotation.name == MAPPER_ANNOTATION).then_some(method)
    }

    fn file_of(&self, frame: &reported::Frame, near: &str) -> Option<File<'a>> {
        let (package, binary) = frame.class.rsplit_once('.').unwrap_or(("", &frame.class));
        let outermost = binary.split('$').find(|name| !name.is_empty()).unwrap_or(binary);
        let mut files = if frame.file.is_empty() {
            self.snapshot.types_named(outermost).map(|class| class.file).collect()
        } else {
            self.snapshot.files_named(&frame.file)
        };
        // Gradle's console gives no class, and Maven's summary no package or file.
        let is_abridged = frame.class.is_empty() || package.is_empty() && frame.file.is_empty();
        // AssertJ leaves the package out where it says which soft assertion failed.
        let is_soft = package.is_empty() && files.iter().all(|file| !file.package().is_empty());
        files.retain(|&file| {
            is_abridged
                || file.package() == package
                || is_soft && file.is_test() && member_around(file, frame).is_some()
        });
        if files.len() > 1 {
            files.sort_by_cached_key(|&file| {
                let names = file.language().names_behind(binary, &frame.method);
                let renames = file.language().renames();
                let member = if renames { file.named_around(&names, frame.line) } else { member_around(file, frame) };
                Reverse((member.is_some(), nearness(file.path(), near)))
            });
        }
        files.first().copied()
    }
}

fn linked(frame: &reported::Frame, file: Option<File>, member: Option<Member>) -> Frame {
    let class = match member.and_then(Member::owner) {
        Some(owner) if !frame.class.contains('.') => owner.binary_name(),
        _ => frame.class.clone(),
    };
    let method = member.map_or(frame.source_method(), jvm_name).into();
    let (file, member) = (file.map(|file| file.id), member.map(|member| member.id));
    let is_initializing = frame.method == "<clinit>";
    Frame { class, method, line: frame.line, file, member, is_initializing, ..Frame::default() }
}

fn jvm_name(member: Member<'_>) -> &str {
    if member.kind() == MemberKind::Constructor { "<init>" } else { member.name() }
}

/// The innermost member around the frame's line that has the frame's name.
fn member_around<'a>(file: File<'a>, frame: &reported::Frame) -> Option<Member<'a>> {
    // javac names a lambda within a lambda `lambda$null$0`, and ecj names each `lambda$0`.
    let name = frame.source_method();
    let is_unnamed = name == "null" || name.starts_with(|first: char| first.is_ascii_digit());
    if name.is_empty() || name != frame.method && is_unnamed {
        return file.member_at(frame.line);
    }
    let around = file.members().filter(|&member| member.lines().contains(&frame.line) && member.is_code());
    around.filter(|&member| jvm_name(member) == name).min_by_key(|member| member.end_line() - member.start_line())
}

/// A static field's value is worked out in `<clinit>` too, and is no part of a static block.
fn is_in_static_field(file: File, frame: &reported::Frame) -> bool {
    let is_around = |member: Member| !member.is_code() && member.has_body() && member.lines().contains(&frame.line);
    frame.method == "<clinit>" && file.members().any(is_around)
}

/// For a frame with no line, or one from before an edit.
fn nearest_namesake<'a>(file: File<'a>, frame: &reported::Frame) -> Option<Member<'a>> {
    let namesakes = file.members().filter(|&member| member.is_code() && jvm_name(member) == frame.source_method());
    let own = namesakes.filter(|member| member.owner().is_none_or(|owner| owner.binary_name().ends_with(&frame.class)));
    own.min_by_key(|member| member.start_line().abs_diff(frame.line).min(member.end_line().abs_diff(frame.line)))
}
