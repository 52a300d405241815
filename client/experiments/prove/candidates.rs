//! Hunks in the order that they are worth trying, with what is known of each before any trial.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use anyhow::Result;
use autofl::v1::{Cause, CauseKind};

use crate::builds::source_set;
use crate::history::{self, Before, Change, Hunk};
use crate::proof::{Action, Candidate, Edit, File, FileKind, Revision, Span};
use crate::trials::{Snapshot, has_crlf, text_of, with_endings};

const MEMBERS: [CauseKind; 4] = [CauseKind::Method, CauseKind::Constructor, CauseKind::Initializer, CauseKind::Field];

pub struct Evidence {
    suspects: HashMap<String, Vec<Cause>>,
    /// The suspects number their hunks by these, and the hunks their commits.
    hunks: Vec<Hunk>,
    commits: Vec<Revision>,
    snapshot: Rc<Snapshot>,
}

impl Evidence {
    pub fn new(all: Vec<Cause>, change: &Change, snapshot: &Rc<Snapshot>) -> Self {
        let mut suspects = HashMap::<_, Vec<_>>::new();
        all.into_iter().for_each(|suspect| suspects.entry(suspect.path.clone()).or_default().push(suspect));
        let commits = change.commits.iter().map(|commit| Revision(commit.id.clone())).collect();
        Self { suspects, hunks: change.hunks.clone(), commits, snapshot: snapshot.clone() }
    }

    /// `base` is that of its change.
    pub fn span(&self, base: &str, is_ancestor: bool) -> Result<Span> {
        let history = self.snapshot.history.as_ref().filter(|_| is_ancestor);
        let commits = history.map(|history| history.commits_since(base)).transpose()?.unwrap_or_default();
        let commits = commits.into_iter().map(Revision).collect();
        Ok(Span { base: Revision(base.into()), commits, guesses: self.guesses() })
    }

    /// The hunks of each commit that can be undone by themselves.
    fn guesses(&self) -> Vec<Candidate> {
        let mut scored = Vec::new();
        for hunks in Vec::from_iter(self.hunks.iter().zip(0..)).chunk_by(|a, b| a.0.path == b.0.path) {
            let file = self.snapshot.file(&hunks[0].0.path);
            let text = file.as_ref().and_then(text_of).unwrap_or_default();
            let (lines, is_crlf) = (history::lines(&text), has_crlf(&text));
            for &(hunk, number) in hunks.iter().filter(|(hunk, _)| hunk.overwritten.is_none()) {
                let Some(edit) = undoing(hunk, is_crlf) else { continue };
                let score = self.scored_hunks(&hunk.path).filter(|(_, it)| *it == number).map(|(score, _)| score);
                scored.push((score.fold(0.0, f64::max), self.candidate(edit, &lines, hunk.commit)));
            }
        }
        sorted(scored)
    }

    /// Each takes the score and the commit of the likeliest hunk that it overlaps.
    pub fn of_edits(&self, mut edits: Vec<Edit>) -> Vec<Candidate> {
        edits.sort_by(|a, b| a.path.cmp(&b.path));
        let mut scored = Vec::new();
        for edits in edits.chunk_by(|a, b| a.path == b.path) {
            let file = self.snapshot.file(&edits[0].path);
            let text = file.as_ref().and_then(text_of).unwrap_or_default();
            let lines = history::lines(&text);
            for edit in edits {
                let overlaps = |hunk: &Hunk| {
                    let touches = hunk.lines.start <= edit.lines.end && edit.lines.start <= hunk.lines.end;
                    touches || !matches!(edit.action, Action::Lines(_))
                };
                let hunks = self.scored_hunks(&edit.path).map(|(score, at)| (score, &self.hunks[at as usize]));
                let best = hunks.filter(|(_, hunk)| overlaps(hunk)).max_by(|a, b| a.0.total_cmp(&b.0));
                let (score, commit) = best.map_or((0.0, None), |(score, hunk)| (score, hunk.commit));
                scored.push((score, self.candidate(edit.clone(), &lines, commit)));
            }
        }
        sorted(scored)
    }

    /// The numbers of a file's hunks. A suspect's likeliest has its score, and each other one less.
    fn scored_hunks(&self, path: &str) -> impl Iterator<Item = (f64, u32)> {
        self.in_file(path).flat_map(|it| it.hunks.iter().zip(1..).map(|(&at, place)| (it.score / f64::from(place), at)))
    }

    fn in_file(&self, path: &str) -> impl Iterator<Item = &Cause> {
        self.suspects.get(path).into_iter().flatten()
    }

    fn candidate(&self, edit: Edit, lines: &[&[u8]], commit: Option<u32>) -> Candidate {
        let by_folder = || source_set(&edit.path).is_some_and(|set| set != "main");
        let is_test = self.in_file(&edit.path).next().map_or_else(by_folder, |it| it.test);
        let is_of_lines = matches!(edit.action, Action::Lines(_));
        let holds_it = |it: &&Cause| {
            let (start, end) = (it.start_line.saturating_sub(1), it.end_line);
            is_of_lines && MEMBERS.contains(&it.kind()) && start < edit.lines.end && edit.lines.start < end
        };
        let member = self.in_file(&edit.path).filter(holds_it).map(|it| it.start_line).min();
        let is_around = |it: &Cause| it.start_line <= edit.lines.start && edit.lines.end < it.end_line;
        let is_in_body = self.in_file(&edit.path).filter(holds_it).any(is_around);
        let own = lines.get(edit.lines.start as usize..edit.lines.end as usize).filter(|_| is_of_lines);
        let commit = commit.map(|at| self.commits[at as usize].clone());
        Candidate { replaced: own.unwrap_or_default().concat().into(), edit, member, is_in_body, commit, is_test }
    }

    /// Whether it lies inside a method that no failing test ran. Annotations matter whether or not their method runs.
    pub fn is_idle(&self, Candidate { edit, replaced, .. }: &Candidate, ran: &BTreeMap<String, BTreeSet<u32>>) -> bool {
        let has_run = |method: &Cause| {
            ran.get(&edit.path).is_some_and(|it| it.range(method.start_line..=method.end_line).next().is_some())
        };
        let is_idle_in = |method: &Cause| {
            let is_inside = method.start_line <= edit.lines.start && edit.lines.end < method.end_line;
            method.kind() == CauseKind::Method && is_inside && !has_run(method)
        };
        let may_annotate = edit.text().contains(&b'@') || replaced.contains(&b'@');
        !ran.is_empty() && !may_annotate && self.in_file(&edit.path).any(is_idle_in)
    }
}

/// Git's text takes the line ends that the file has here.
fn undoing(hunk: &Hunk, is_crlf: Option<bool>) -> Option<Edit> {
    let action = match &hunk.before {
        Before::Lines(old) => Action::Lines(is_crlf.map_or(old.clone(), |crlf| with_endings(old, crlf)).into()),
        Before::NoFile => Action::Delete,
        Before::Deleted(old) => Action::Write(File { kind: FileKind::Plain, content: old[..].into() }),
        Before::Path(old) => Action::MoveTo(old.clone()),
        Before::Opaque => return None,
    };
    Some(Edit { path: hunk.path.clone(), lines: hunk.lines.clone(), action })
}

fn sorted(mut scored: Vec<(f64, Candidate)>) -> Vec<Candidate> {
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, candidate)| candidate).collect()
}
