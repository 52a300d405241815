//! An automaton that accepts the terms within an edit distance of a name.

use std::sync::LazyLock;

use levenshtein_automata::{DFA, Distance, LevenshteinAutomatonBuilder, SINK_STATE};

/// A name of up to this many bytes may have one typo; a longer one, two.
const SHORT_NAME: usize = 5;
const LONGEST_FUZZY_NAME: usize = 128;

static BUILDERS: [LazyLock<LevenshteinAutomatonBuilder>; 2] = [
    LazyLock::new(|| LevenshteinAutomatonBuilder::new(1, true)),
    LazyLock::new(|| LevenshteinAutomatonBuilder::new(2, true)),
];

pub struct Near(DFA);

impl Near {
    /// `None` if the name is too long to be worth it.
    pub fn to(name: &str) -> Option<Self> {
        (name.len() <= LONGEST_FUZZY_NAME).then(|| Self(BUILDERS[usize::from(name.len() > SHORT_NAME)].build_dfa(name)))
    }
}

impl tantivy_fst::Automaton for Near {
    type State = u32;

    fn start(&self) -> u32 {
        self.0.initial_state()
    }

    fn is_match(&self, state: &u32) -> bool {
        matches!(self.0.distance(*state), Distance::Exact(_))
    }

    fn can_match(&self, state: &u32) -> bool {
        *state != SINK_STATE
    }

    fn accept(&self, state: &u32, byte: u8) -> u32 {
        self.0.transition(*state, byte)
    }
}
