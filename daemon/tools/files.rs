//! The tools that read files as text, source or not.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use autofl::secrets::masked;
use autofl::text::{count, first_chars};
use memchr::memmem::Finder;
use rayon::prelude::*;

use super::reply::quoted;
use super::{Outcome, Reply, Scope, marks};
use crate::error::Result;
use crate::index::{File, Member};
use crate::languages::facts::SourceText;
use crate::names;
use crate::project::{self, Role};

const MOST_LINES: u32 = 250;
/// Shown before a single line that is asked for. Twice as many follow it.
const LINES_BEFORE: u32 = 20;
const MOST_PATHS: usize = 20;
const MOST_MATCHES: usize = 40;
const MOST_MATCHES_A_FILE: usize = 10;
const LONGEST_MATCH: usize = 200;
/// A share of the suspicion.
const WORTH_READING_FIRST: f64 = 0.01;

pub fn read(scope: Scope, written: &str) -> Outcome {
    let (name, asked) = names::path_and_lines(written);
    let (mut reply, repo) = (Reply::default(), real_root(scope));
    let paths = names::files_meant(scope.snapshot, &repo, name);
    if paths.len() > 1 {
        reply.line(format!("{} fits several files. Call again with one:", quoted(name)));
        paths.iter().take(MOST_PATHS).for_each(|path| reply.line(path));
        reply.left_out(paths.len(), MOST_PATHS);
        return Ok(reply);
    }
    let Some(path) = paths.into_iter().next() else {
        return Ok(Reply::error(format!("There is no file {}. find_text finds files by their text.", quoted(name))));
    };
    if scope.withholds(&path) {
        return Ok(Reply::error(format!("Git does not track {path}, so its text is not shown.")));
    }
    let file = scope.snapshot.file_at(&path);
    let other = || project::read(&repo, &path).map(|text| Arc::new(SourceText::new(masked(&text))));
    let Some(source) = file.map(File::source).transpose()?.or_else(other) else {
        return Ok(Reply::error(format!("{path} is not text, or is over 1 MiB.")));
    };
    let (lines, all) = (window(asked, source.last_line()), count(source.last_line() as usize, "line"));
    if lines.is_empty() {
        return Ok(Reply::error(format!("{path} has only {all}.")));
    }
    reply.line(format!("{path}, {all}"));
    marks::write(scope, file, &source, &lines, &mut reply);
    if *lines.end() < source.last_line() && lines.end() - lines.start() + 1 == MOST_LINES {
        reply.line(format!("... for more, ask for {path}:{}-{}", lines.end() + 1, lines.end() + MOST_LINES));
    }
    let is_whole = |member: &Member| lines.contains(&member.start_line()) && lines.contains(&member.end_line());
    reply.read.extend(file.into_iter().flat_map(File::members).filter(is_whole).map(Member::signature));
    reply.shown.push((path, lines));
    Ok(reply)
}

fn window(asked: Option<RangeInclusive<u32>>, last_line: u32) -> RangeInclusive<u32> {
    let (first, last) = match asked.map(RangeInclusive::into_inner) {
        Some((line, last)) if line == last => (line.saturating_sub(LINES_BEFORE), line + 2 * LINES_BEFORE),
        asked => asked.unwrap_or((1, last_line)),
    };
    first.max(1)..=last.min(last_line).min(first.max(1) + MOST_LINES - 1)
}

struct Match<'a> {
    path: String,
    member: Option<Member<'a>>,
    line: u32,
    text: String,
}

/// The first matches of one file, and how many lines match in all.
type Matches<'a> = (Vec<Match<'a>>, usize);

pub fn find<'a>(scope: Scope<'a>, text: &str) -> Outcome {
    let (finder, repo) = (Finder::new(text), real_root(scope));
    let in_source = |file: File<'a>| Ok(matches(&finder, file.path(), Some(file), &*file.source()?));
    let mut files: Vec<_> = scope.snapshot.files().collect();
    files.sort_unstable_by_key(|file| (file.is_test(), file.path()));
    let mut found = files.into_par_iter().map(in_source).collect::<Result<Vec<_>>>()?;

    let is_other = |path: &str| scope.snapshot.file_at(path).is_none() && Role::of(path) != Role::Prose;
    let in_other = |path: &String| {
        // What is masked must not be found by guessing at it.
        let text = masked(&project::read(&repo, path).filter(|text| finder.find(text.as_bytes()).is_some())?);
        Some(matches(&finder, path, None, &SourceText::new(text))).filter(|_| !scope.withholds(path))
    };
    // Resources come before the many sources that nothing points at.
    found.splice(..0, project::listing(&repo, is_other).par_iter().filter_map(in_other).collect::<Vec<_>>());

    let total = found.iter().map(|(_, lines)| lines).sum();
    let mut shown: Vec<_> = found.into_iter().flat_map(|(first, _)| first).collect();
    if let Some(job) = scope.hints() {
        let evidence = &job.assessment()?.suspicion;
        let weight = |member: Member| (job.is_covered(member.id), evidence.of(member.id) > WORTH_READING_FIRST);
        shown.sort_by_key(|found| std::cmp::Reverse(found.member.map(weight).unwrap_or_default()));
    }
    shown.truncate(MOST_MATCHES);

    let mut reply = Reply::default();
    reply.line(match total {
        0 => format!("No line of source or of a tracked resource holds {}. The search is exact.", quoted(text)),
        _ => format!("Lines that hold {}:", quoted(text)),
    });
    for Match { path, member, line, text } in &shown {
        match *member {
            Some(it) => reply.item(it, format!("{path}:{line}  in {}{}", it.short_signature(), marks::of(scope, it))),
            None => reply.line(format!("{path}:{line}")),
        }
        reply.line(format!("    {text}"));
        reply.shown.push((path.clone(), *line..=*line));
    }
    reply.left_out(total, shown.len());
    Ok(reply)
}

fn matches<'a>(finder: &Finder, path: &str, file: Option<File<'a>>, source: &SourceText) -> Matches<'a> {
    let mut starts: Vec<_> = finder.find_iter(source.text.as_bytes()).collect();
    starts.dedup_by_key(|start| source.line_of(*start as u32));
    let found = |&start: &usize| {
        let line = source.line_of(start as u32);
        // In a very long line, the part with the match.
        let from = source.text.floor_char_boundary(start.saturating_sub(LONGEST_MATCH / 2));
        let rest = &source.text[from.max(source.start_of(line) as usize)..];
        let text = first_chars(rest, LONGEST_MATCH).lines().next().unwrap_or_default().trim().into();
        Match { path: path.into(), member: file.and_then(|file| file.member_at(line)), line, text }
    };
    (starts.iter().take(MOST_MATCHES_A_FILE).map(found).collect(), starts.len())
}

fn real_root(scope: Scope) -> PathBuf {
    scope.repo.canonicalize().unwrap_or_else(|_| scope.repo.into())
}
