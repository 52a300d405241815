//! A conversation in no provider's format, and how it is shortened.

use std::ops::AddAssign;

use serde::Serialize;
use serde_json::Value;

use super::reasoning;

/// A text is never cut to less than this.
const SHORTEST_TEXT: usize = 400;
const CUT_MARK: &str = "\n[... cut to fit the context ...]\n";

#[derive(Clone, Debug, PartialEq)]
pub struct ToolCall {
    /// `None` for a call that the model wrote into its text, which the API knows nothing of.
    pub id: Option<String>,
    pub name: String,
    /// JSON, as the model wrote it.
    pub arguments: String,
}

pub struct ToolResult {
    pub call: ToolCall,
    pub text: String,
    pub is_error: bool,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// The part of the input that the provider had cached.
    pub cached_tokens: u64,
    /// Whether some of it was estimated from the text's length, because the server gave no count.
    pub estimated: bool,
}

impl Usage {
    pub fn total(&self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.cached_tokens = self.cached_tokens.saturating_add(other.cached_tokens);
        self.estimated = self.estimated || other.estimated;
    }
}

pub struct Reply {
    /// The provider's own message. It is sent back as it came, since it may carry signatures.
    pub message: Value,
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub usage: Usage,
    /// Whether it ended at the token limit.
    pub cut_short: bool,
}

impl Reply {
    /// For a model that reasoned up to its limit, where the server answers that with an error and no counts.
    pub(super) fn used_up(input_tokens: u64, output_tokens: u64) -> Self {
        let usage = Usage { input_tokens, output_tokens, cached_tokens: 0, estimated: true };
        Self { message: Value::Null, text: String::new(), calls: Vec::new(), usage, cut_short: true }
    }
}

/// A message of the model and all that answers it. Dropping a whole turn leaves no call without its result.
pub(super) struct Turn {
    pub message: Value,
    pub results: Vec<ToolResult>,
    /// What the user says next; often nothing.
    pub follow_up: String,
}

pub struct Conversation {
    pub(super) system: String,
    pub(super) task: String,
    pub(super) turns: Vec<Turn>,
}

impl Conversation {
    pub fn new(system: String, task: String) -> Self {
        Self { system, task, turns: Vec::new() }
    }

    pub fn add_turn(&mut self, message: Value, results: Vec<ToolResult>) {
        let (results, unofficial): (Vec<_>, Vec<_>) = results.into_iter().partition(|result| result.call.id.is_some());
        self.turns.push(Turn { message, results, follow_up: String::new() });
        for result in unofficial {
            self.tell(&format!("Result of {}:\n{}", result.call.name, result.text));
        }
    }

    /// Adds to the user's side of the last turn.
    pub fn tell(&mut self, text: &str) {
        let said = self.turns.last_mut().map_or(&mut self.task, |turn| &mut turn.follow_up);
        if !said.is_empty() {
            said.push_str("\n\n");
        }
        said.push_str(text);
    }

    pub(super) fn bytes(&self) -> usize {
        self.system.len() + self.task.len() + self.turns.iter().map(Turn::bytes).sum::<usize>()
    }

    pub(super) fn reasoning_bytes(&self) -> usize {
        self.turns.iter().map(|turn| reasoning::bytes_in(&turn.message)).sum()
    }

    /// Tells whether there was any.
    pub(super) fn drop_reasoning(&mut self) -> bool {
        self.turns.iter_mut().map(|turn| reasoning::remove_from(&mut turn.message)).filter(|&had| had).count() > 0
    }

    /// Drops the reasoning, then the oldest turns but never the last, then cuts the longest texts, as far as that can go.
    pub(super) fn shrink_to(&mut self, room: usize) {
        if self.bytes() <= room {
            return;
        }
        // Claude's thinking is signed together with all that came before it, and is refused once that has changed.
        self.drop_reasoning();
        // Every drop spoils the provider's cache, so make room for a few turns at once.
        while self.turns.len() > 1 && self.bytes() > room - room / 4 {
            self.turns.remove(0);
        }
        while let excess @ 1.. = self.bytes().saturating_sub(room) {
            let Some(longest) = self.texts().max_by_key(|text| text.len()) else { return };
            let keep = longest.len().saturating_sub(excess + CUT_MARK.len()).max(longest.len() / 2);
            if longest.len() <= 2 * SHORTEST_TEXT {
                return;
            }
            cut_middle(longest, keep, CUT_MARK);
        }
    }

    fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let answers = self
            .turns
            .iter_mut()
            .flat_map(|turn| turn.results.iter_mut().map(|result| &mut result.text).chain([&mut turn.follow_up]));
        answers.chain([&mut self.task])
    }
}

impl Turn {
    fn bytes(&self) -> usize {
        let results: usize = self.results.iter().map(|result| result.text.len()).sum();
        self.message.to_string().len() + results + self.follow_up.len()
    }
}

/// Keeps both ends: a text opens with its subject and closes with its instruction.
pub(super) fn cut_middle(text: &mut String, keep: usize, mark: &str) {
    let head = text.floor_char_boundary(keep * 2 / 3);
    let tail = text.ceil_char_boundary(text.len() - keep / 3);
    text.replace_range(head..tail, mark);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shrinking_fits_the_room_and_keeps_the_last_turn() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..200 {
            let mut conversation =
                Conversation::new("system".into(), format!("start{}end", "é".repeat(random.usize(..9000))));
            let turns = random.usize(1..8);
            for turn in 0..turns {
                let call = ToolCall { id: Some(turn.to_string()), name: "search".into(), arguments: String::new() };
                let result = ToolResult { call, text: "語".repeat(random.usize(..9000)), is_error: false };
                conversation.add_turn(turn.into(), vec![result]);
            }
            let room = random.usize(2000..30_000);
            conversation.shrink_to(room);
            assert!(conversation.bytes() <= room);
            assert!(conversation.task.starts_with("start") && conversation.task.ends_with("end"));
            assert_eq!(conversation.turns.last().unwrap().message, turns - 1);
        }
    }
}
