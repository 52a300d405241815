//! Reads test reports, logs and coverage.
//!
//! Nothing here knows the index: names stay as the input wrote them, and `session` links them to code. Every parser
//! streams and keeps a bounded part of what it reads, and the format is told from the content, never from the name.

mod columns;
pub mod coverage;
pub mod failures;
mod format;
pub mod line_map;
mod source;
mod text;
mod xml;

pub use source::{Body, MAX_INPUT_BYTES, Opener, Source};

use crate::error::{Error, Result};

/// What was read, and what a person should know about it.
#[derive(Debug, Default)]
pub struct Read<T> {
    pub found: T,
    pub warnings: Vec<String>,
}

impl<T> Read<T> {
    /// Turns the inputs that could not be read into warnings, unless no input could be read.
    fn despite(mut self, problems: Vec<Error>, any_read: bool) -> Result<Self> {
        let forbidden = problems.iter().find(|problem| matches!(problem, Error::Forbidden(_)));
        if let Some(problem) = forbidden.or(problems.first().filter(|_| !any_read)) {
            let others = problems.iter().filter(|other| !std::ptr::eq(*other, problem)).take(9);
            let others: String = others.map(|other| format!("\n{other}")).collect();
            return Err(problem.clone().reworded(|message| message + &others));
        }
        self.warnings.extend(problems.iter().map(Error::to_string));
        Ok(self)
    }
}

fn invalid<T>(message: impl Into<String>) -> Result<T> {
    Err(Error::Invalid(message.into()))
}
