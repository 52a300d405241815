//! Why a server gave no reply, told from the many ways in which servers say it.

use std::fmt;
use std::sync::LazyLock;
use std::time::Duration;

use autofl::text::pattern;
use regex::Regex;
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
const STALE_REASONING_PHRASES: [&str; 4] =
    ["in `thinking` block", "in thinking block", "`redacted_thinking` block", "invalid_encrypted_content"];
const EFFORT_PHRASES: [&str; 4] = ["effort", "output_config", "think value", "not support thinking"];

/// How Anthropic and OpenAI state the most that a model may write.
static REPLY_CEILING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"([0-9]+)(?:, which is the maximum allowed number of output| completion) tokens"));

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
    /// The model calls tools only through the Responses API.
    NeedsResponses,
    /// It no longer accepts the reasoning in the history.
    StaleReasoning,
    /// The model writes no more than so many tokens, and more were allowed.
    ReplyCeiling(u64),
    /// The model reasoned up to the reply's limit.
    ReplyUsedUp,
    /// The model or a filter would not answer.
    Declined,
    Oversized,
    /// It does not take this parameter.
    Temperature,
    MaxTokens,
    ToolChoice,
    Effort,
    EncryptedReasoning,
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
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let message = match status.is_redirection() {
            true => "a redirect, which is never followed",
            false => message_in(&json).unwrap_or(body),
        };
        let message = format!("the model's server answered {}: {}", status.as_u16(), excerpt(message, LONGEST_MESSAGE));
        Self { kind: classify(status.as_u16(), &body.to_lowercase()), message, retry_after: retry_delay_in(&json) }
    }

    pub fn declined(reason: &str) -> Self {
        Self::new(Kind::Declined, format!("the model declined to answer: {}", excerpt(reason, LONGEST_MESSAGE)))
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
        400 if says(&["use /v1/responses", "chatcompletion operation does not work"]) => Kind::NeedsResponses,
        408 | 409 | 429 | 500 | 502.. => Kind::Busy,
        300..=399 | 404 | 405 => Kind::WrongAddress,
        _ if says(&["api key not valid", "api_key_invalid"]) => Kind::BadKey,
        _ if says(&STALE_REASONING_PHRASES) => Kind::StaleReasoning,
        _ if says(&["encrypted content is not supported"]) => Kind::EncryptedReasoning,
        _ if says(&["output limit was reached"]) => Kind::ReplyUsedUp,
        _ if says(&["which is the maximum allowed", "supports at most"]) => {
            let ceiling = REPLY_CEILING.captures(body).and_then(|found| found[1].parse().ok());
            ceiling.map_or(Kind::Other, Kind::ReplyCeiling)
        }
        _ if says(&["max_completion_tokens"]) => Kind::MaxTokens,
        _ if says(&["temperature"]) => Kind::Temperature,
        _ if says(&["tool_choice"]) => Kind::ToolChoice,
        _ if says(&EFFORT_PHRASES) => Kind::Effort,
        _ if says(&["model not supported", "model is not supported"]) => Kind::WrongAddress,
        _ => Kind::Other,
    }
}

/// OpenAI and Anthropic nest the message, Gemini puts that in an array, and Ollama and vLLM keep it flat.
fn message_in(json: &Value) -> Option<&str> {
    let places = ["/error/message", "/0/error/message", "/error", "/message", "/detail"];
    places.iter().find_map(|place| json.pointer(place)?.as_str())
}

/// Gemini sends no `Retry-After`, but a `RetryInfo` with a delay such as "45s" or "45.8s".
fn retry_delay_in(json: &Value) -> Option<Duration> {
    let details = ["/error/details", "/0/error/details"].iter().find_map(|place| json.pointer(place)?.as_array())?;
    let seconds: f64 =
        details.iter().find_map(|detail| detail["retryDelay"].as_str()?.strip_suffix('s')?.parse().ok())?;
    // A whole number may have been rounded down, and coming early would waste a retry.
    Duration::try_from_secs_f64(seconds.floor() + 1.0).ok()
}
