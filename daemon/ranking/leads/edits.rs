//! What each hunk did to each place that it touches, and how likely that is to be a mistake, whatever the failure.

use rustc_hash::FxHashMap;

use super::place::{Part, Place};
use super::terms::Terms;
use crate::project::dependencies::Bump;
use crate::ranking::rules::odds;
use crate::session::{Hunk, Session};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Nature {
    /// Comments, layout or prose.
    Cosmetic,
    /// Imports that came or went with the code that uses them.
    Imports,
    Addition,
    NewFailingTest,
    /// The fields, helpers and other tests that its file gained.
    BesideNewTest,
    #[default]
    Change,
    /// A value, a name or a line for another, or for none. Unlike a larger edit, it is never a mere rearrangement.
    Swap,
}

pub struct Edit {
    pub place: Place,
    pub part: Part,
    pub nature: Nature,
    pub is_new: bool,
    /// Whether it touches the body of a main method, which the evidence ranks too. An annotation is no part of that.
    pub is_in_method: bool,
    /// How many lines it brought and took out. None count if they are new or cosmetic.
    pub size: usize,
    /// The same for branches, loops and exits.
    pub turns: usize,
    /// What the old text had and the new one lacks.
    pub gone: Terms,
    /// The other way round.
    pub came: Terms,
    /// The strings of the code around it, or the words of a resource's lines.
    pub holds: Terms,
    /// The place's name and the changed lines, old and new.
    pub text: String,
    /// The property keys or tables of its lines, old and new.
    pub keys: Vec<String>,
    /// The keys, or the path, that its file no longer has.
    pub lost: Vec<String>,
    pub bumps: Vec<Bump>,
    /// What is worth saying of it whatever the failure.
    pub notes: Vec<String>,
}

impl Edit {
    pub fn new(place: Place, part: Part) -> Self {
        let (nature, is_new, is_in_method, (size, turns), gone, came, holds, text, keys, lost, bumps, notes) =
            Default::default();
        Self {
            place,
            part,
            nature,
            is_new,
            is_in_method,
            size,
            turns,
            gone,
            came,
            holds,
            text,
            keys,
            lost,
            bumps,
            notes,
        }
    }

    pub fn cosmetic(self, what: &str) -> Self {
        Self { nature: Nature::Cosmetic, notes: vec![format!("only {what} changed")], ..self }
    }

    pub fn sized(self, hunk: &Hunk, turns: usize) -> Self {
        let is_small = hunk.lines.len() <= 1 && hunk.removed.lines().count() <= 1 && self.came.len() <= 3;
        let is_swap = self.nature == Nature::Change && is_small && hunk.overwritten.is_none();
        let removed = if self.part.lines == hunk.lines { hunk.removed.lines().count() } else { 0 };
        let (size, turns) =
            if self.nature == Nature::Change { (self.part.lines.len() + removed, turns) } else { (0, 0) };
        Self { nature: if is_swap { Nature::Swap } else { self.nature }, size, turns, ..self }
    }

    pub fn noting(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }
}

/// Each edit's part of the change's odds, before it is tied to any failure.
pub fn priors(session: &Session, edits: &[Edit]) -> Vec<f64> {
    let hunk = |edit: &Edit| &session.change.hunks[edit.part.hunk];
    let own = |edit: &Edit| match edit.nature {
        Nature::Cosmetic | Nature::NewFailingTest | Nature::BesideNewTest => 0.0,
        Nature::Imports => odds::IMPORTS,
        Nature::Addition => odds::ADDITION,
        Nature::Change if hunk(edit).overwritten.is_some() => odds::OVERWRITTEN,
        Nature::Change | Nature::Swap => 1.0,
    };
    let mut sizes = FxHashMap::<_, f64>::default();
    edits.iter().for_each(|edit| *sizes.entry(hunk(edit).commit).or_default() += own(edit));
    let weights = edits.iter().map(|edit| {
        own(edit)
            * if edit.nature == Nature::Swap { odds::SWAP } else { 1.0 }
            * odds::in_commit_of(sizes[&hunk(edit).commit])
    });
    let total = weights.clone().sum::<f64>().max(1.0);
    weights.map(|weight| weight.max(odds::COSMETIC) / total).collect()
}
