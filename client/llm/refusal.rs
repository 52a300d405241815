//! Why a server gave no reply, told from the many ways in which servers say it.

use std::fmt;
use std::time::Duration;

use reqwest::StatusCode;
use serde_json::Value;

use crate::terminal::excerpt;

const LONGEST_MESSAGE: usize = 400;

const QUOTA_PHRASES: [&str; 5] =
    ["insufficient_quota", "credit balance", "billing_hard_limit", "insufficient credits", "perday"];
const OVERFLOW_PHRASES: [&str; 10] = [
    "context_length_exceeded",
    "exceed_context_size",
    "context length",
    "context size",
    "context window",
    "context limit",
    "prompt is too long",
    "maximum model length",
    "exceeds the maximum number of tokens",
    "request too large",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Throttled, overloaded or cut off: worth trying again.
    Busy,
    Unreachable,
    TimedOut,
    BadKey,
    NoQuota,
    WrongAddress,
    /// The prompt passes the context window.
    TooLong,
    /// The model or its server cannot call tools.
    NoTools,
    /// It does not take this parameter.
    Temperature,
    MaxTokens,
    ToolChoice,
    Other,
}

#[derive(Debug)]
pub struct Refusal {
    pub kind: Kind,
    pub message: String,
    pub retry_after: Option<Duration>,
}

impl Refusal {
    pub fn new(kind: Kind, message: String) -> Self {
        Self { kind, message, retry_after: None }
    }

    pub fn from_response(status: StatusCode, body: &str) -> Self {
        let message =
            if status.is_redirection() { "a redirect, which is never followed".into() } else { message_in(body) };
        let message =
            format!("the model's server answered {}: {}", status.as_u16(), excerpt(&message, LONGEST_MESSAGE));
        Self::new(classify(status.as_u16(), &body.to_lowercase()), message)
    }

    pub fn not_a_reply(body: &str) -> Self {
        Self::new(Kind::WrongAddress, format!("the server's answer is not a model's reply: {}", excerpt(body, 200)))
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.message.trim_end_matches('.'))
    }
}

fn classify(status: u16, body: &str) -> Kind {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| body.contains(phrase));
    match status {
        401 | 403 => Kind::BadKey,
        402 => Kind::NoQuota,
        413 => Kind::TooLong,
        _ if says(&QUOTA_PHRASES) => Kind::NoQuota,
        _ if says(&OVERFLOW_PHRASES) => Kind::TooLong,
        _ if says(&["tool-call-parser", "not support tools", "requires --jinja"]) => Kind::NoTools,
        408 | 409 | 429 | 500 | 502.. => Kind::Busy,
        300..=399 | 404 | 405 => Kind::WrongAddress,
        _ if says(&["api key not valid", "api_key_invalid"]) => Kind::BadKey,
        _ if says(&["max_completion_tokens"]) => Kind::MaxTokens,
        _ if says(&["temperature"]) => Kind::Temperature,
        _ if says(&["tool_choice"]) => Kind::ToolChoice,
        _ => Kind::Other,
    }
}

/// OpenAI and Anthropic nest the message, Gemini puts that in an array, and Ollama and vLLM keep it flat.
fn message_in(body: &str) -> String {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let places = ["/error/message", "/0/error/message", "/error", "/message", "/detail"];
    places.iter().find_map(|place| json.pointer(place)?.as_str()).unwrap_or(body).to_owned()
}
