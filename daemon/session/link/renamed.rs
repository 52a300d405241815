//! Links the frames of a compiler that renames methods and inlines functions, as Kotlin's does.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use rustc_hash::FxHashMap;

use super::nearness;
use crate::index::{File, Member, Snapshot};
use crate::inputs::failures as reported;
use crate::inputs::line_map::{LineMap, Origin};
use crate::languages::facts::{MemberKind, simple_name};
use crate::languages::{file_names, kotlinc};
use crate::project;

/// Where a frame's code was written.
pub struct Site<'a> {
    pub file: File<'a>,
    pub member: Option<Member<'a>>,
    /// `None` if it ran code that was inlined from an unknown place.
    pub line: Option<u32>,
}

pub struct RenamedFrames<'a> {
    snapshot: &'a Snapshot,
    repo: &'a Path,
    /// By class.
    given: &'a HashMap<String, String>,
    /// By file and class.
    maps: FxHashMap<(&'a str, String), Option<LineMap>>,
    /// Files with inlined lines that no class file explains.
    pub unmapped: BTreeSet<&'a str>,
}

impl<'a> RenamedFrames<'a> {
    pub fn new(snapshot: &'a Snapshot, repo: &'a Path, given: &'a HashMap<String, String>) -> Self {
        Self { snapshot, repo, given, maps: FxHashMap::default(), unmapped: BTreeSet::new() }
    }

    /// Innermost first: a frame in inlined code stands for the function and its caller. `None` for other compilers.
    pub fn sites(&mut self, frame: &reported::Frame, file: Option<File<'a>>, near: &str) -> Option<Vec<Site<'a>>> {
        let is_copy = frame.class.contains(kotlinc::COPIED);
        let file =
            if is_copy { self.caller_of_copy(frame, near) } else { file }.filter(|it| it.language().renames())?;
        let names = file.language().names_behind(simple_name(&frame.class), &frame.method);
        let last_line = file.source().map_or(u32::MAX, |source| source.last_line());
        if !is_copy && frame.line <= last_line {
            return Some(vec![Site { file, member: member_of(file, frame, &names), line: Some(frame.line) }]);
        }

        let (snapshot, repo, given) = (self.snapshot, self.repo, self.given.get(&frame.class));
        let map = self.maps.entry((file.path(), frame.class.clone())).or_insert_with(|| {
            let built = project::class_files(repo, file.path(), &frame.class).filter_map(|it| LineMap::in_class(&it));
            let mut maps = given.and_then(|text| LineMap::parse(text)).into_iter().chain(built);
            maps.find(|map| is_copy || map.fits(last_line))
        });
        let site = |origin: Option<Origin>| site_at(snapshot, origin?, file.path());
        let map = map.as_ref().filter(|map| map.origin(frame.line).is_some());
        let mut sites = Vec::from_iter(map.and_then(|map| site(map.origin(frame.line))));
        match map.and_then(|map| site(map.call_site(frame.line))) {
            Some(call) => sites.push(call),
            None if is_copy && !sites.is_empty() => {}
            None => {
                // Of overloads, any could be the one.
                let only = Some(namesakes(file, frame, &names)).filter(|found| found.len() == 1);
                sites.push(Site { file, member: only.map(|found| found[0]), line: None });
            }
        }
        self.unmapped.extend(map.is_none().then_some(file.path()));
        Some(sites)
    }

    /// A copy has the inline function's file name, and lines of that file and the caller's that only its map tells apart.
    fn caller_of_copy(&self, frame: &reported::Frame, near: &str) -> Option<File<'a>> {
        let class = frame.class.split('$').next()?;
        let part = || {
            let (whole, part) = class.split_once(kotlinc::PART)?;
            let mut files = file_names(kotlinc::file_stem(part)?).flat_map(|name| self.snapshot.files_named(&name));
            files.find(|file| file.types().any(|class| class.qualified_name() == whole))
        };
        self.snapshot.type_qualified(class, near).map(|class| class.file).or_else(part)
    }
}

fn site_at<'a>(snapshot: &'a Snapshot, origin: Origin, near: &str) -> Option<Site<'a>> {
    let files = snapshot.files_named(origin.file).into_iter().filter(|file| file.package() == origin.package);
    let file = files.max_by_key(|file| (file.member_at(origin.line).is_some(), nearness(file.path(), near)))?;
    let member = file.member_at(origin.line).or_else(|| file.named_around(&["<init>"], origin.line));
    Some(Site { file, member, line: Some(origin.line) })
}

fn member_of<'a>(file: File<'a>, frame: &reported::Frame, names: &[&str]) -> Option<Member<'a>> {
    if frame.method.is_empty() {
        return file.member_at(frame.line);
    }
    let distance = |it: &Member| it.start_line().abs_diff(frame.line).min(it.end_line().abs_diff(frame.line));
    let nearest = || namesakes(file, frame, names).into_iter().min_by_key(distance);
    // A lambda outside any function is named after nothing that the source has.
    let unnamed = || file.named_around(&["<init>"], frame.line);
    file.named_around(names, frame.line).or_else(nearest).or_else(unnamed)
}

/// The members that a frame names, whatever its line: those of its last name that any has.
fn namesakes<'a>(file: File<'a>, frame: &reported::Frame, names: &[&str]) -> Vec<Member<'a>> {
    let classes: Vec<_> = simple_name(&frame.class).split('$').collect();
    let is_in_class = |member: &Member| {
        let mut named = member.enclosing().filter(|class| !class.name().is_empty());
        named.all(|class| classes.contains(&class.name()) || class.is_file_class() || class.is_companion())
    };
    let is_named = |member: &Member, name: &str| match member.kind() {
        MemberKind::Constructor => name == "<init>",
        // Every lambda has an `invoke`.
        _ if name == "invoke" && classes.last() != Some(&member.home_name()) => false,
        _ => member.answers_to(name),
    };
    let named = |name: &&str| Vec::from_iter(file.members().filter(|it| is_named(it, name)).filter(is_in_class));
    names.iter().rev().map(named).find(|found| !found.is_empty()).unwrap_or_default()
}
