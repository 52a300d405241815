//! Talking to a language model. Each wire format is a `Dialect`; nothing outside this folder knows which is spoken.

mod anthropic;
mod conversation;
mod endpoint;
mod http;
mod ollama;
mod openai;
mod refusal;
mod reply_text;

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Result, bail};
use autofl::v1::Tool;
use serde_json::Value;

pub use conversation::{Conversation, Reply, ToolCall, ToolResult, Usage};
pub use endpoint::{Endpoint, Provider};
use refusal::{Kind, Refusal};

/// Code and JSON take three to four bytes a token. The low end errs on the safe side.
const BYTES_PER_TOKEN: u64 = 3;
/// Under a token cap, no reply may take more than this unless the user says so.
const CAPPED_REPLY_TOKENS: u64 = 4096;

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    pub temperature: Option<f64>,
    pub max_reply_tokens: Option<u64>,
    pub context_tokens: Option<u64>,
    pub timeout: Duration,
}

/// What one turn allows the model.
#[derive(Clone, Copy)]
pub struct Ask<'a> {
    pub tools: &'a [Tool],
    /// When false the tools are still sent where possible, so that the provider's cached prefix holds.
    pub may_call: bool,
    pub reply_limit: Option<u64>,
}

/// All that a dialect needs to write a request.
struct Request<'a> {
    model: &'a str,
    conversation: &'a Conversation,
    ask: Ask<'a>,
    temperature: Option<f64>,
    context_tokens: u64,
    quirks: Quirks,
}

trait Dialect: Sync {
    fn encode(&self, request: &Request) -> Value;
    /// `None` if the body is not a reply in this dialect.
    fn decode(&self, body: &Value) -> Option<Reply>;
}

/// Parameters that this server turned out not to take.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Quirks {
    no_temperature: bool,
    no_max_tokens: bool,
    no_tool_choice: bool,
}

/// What any run has found out about the server, for all of them to use.
struct Learned {
    quirks: Quirks,
    prompt_tokens: u64,
    warnings: BTreeSet<String>,
}

pub struct Model {
    endpoint: Endpoint,
    tuning: Tuning,
    context_tokens: u64,
    http: http::Transport,
    learned: Mutex<Learned>,
}

impl Model {
    pub fn new(endpoint: Endpoint, tuning: Tuning) -> Result<Self> {
        let context_tokens = tuning.context_tokens.unwrap_or(endpoint.provider.default_context_tokens());
        // A quarter of the window is left for the reply.
        let prompt_tokens = context_tokens - context_tokens / 4;
        let learned = Mutex::new(Learned { quirks: Quirks::default(), prompt_tokens, warnings: BTreeSet::new() });
        Ok(Self { http: http::Transport::new(&endpoint, tuning.timeout)?, endpoint, tuning, context_tokens, learned })
    }

    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    pub fn warnings(&self) -> Vec<String> {
        self.learned().warnings.iter().cloned().collect()
    }

    /// The body that `reply` would send.
    pub fn request_body(&self, conversation: &mut Conversation, ask: Ask) -> Value {
        self.fit(conversation, ask.tools);
        self.encode(conversation, ask, self.learned().quirks)
    }

    /// Shortens the history to what the model can take, and estimates the prompt's tokens.
    pub fn fit(&self, conversation: &mut Conversation, tools: &[Tool]) -> u64 {
        let tool_bytes: usize = tools.iter().map(|tool| tool.description.len() + tool.parameters_json.len()).sum();
        let room = self.learned().prompt_tokens.saturating_mul(BYTES_PER_TOKEN).saturating_sub(tool_bytes as u64);
        conversation.shrink_to(room.try_into().unwrap_or(usize::MAX));
        (conversation.bytes() + tool_bytes) as u64 / BYTES_PER_TOKEN
    }

    /// Gets the next turn, adapting the request for as long as the server's refusals say how.
    pub async fn reply(
        &self,
        conversation: &mut Conversation,
        ask: Ask<'_>,
        on_wait: &(impl Fn(&str) + Sync),
    ) -> Result<Reply> {
        loop {
            let estimate = self.fit(conversation, ask.tools);
            let quirks = self.learned().quirks;
            match self.http.post(&self.endpoint, &self.encode(conversation, ask, quirks), on_wait).await {
                Ok(body) => return self.read(&body, ask, estimate),
                Err(refusal) if refusal.kind == Kind::TooLong => {
                    self.limit_prompt(estimate * 3 / 4);
                    if self.fit(conversation, ask.tools) >= estimate {
                        bail!("the model's context is too small even for the shortest prompt: {refusal}");
                    }
                }
                Err(refusal) => self.adapt(quirks, &refusal)?,
            }
        }
    }

    /// For a server that let the model call a tool when it was told not to.
    pub fn distrust_tool_choice(&self) {
        self.learned().quirks.no_tool_choice = true;
    }

    fn encode(&self, conversation: &Conversation, mut ask: Ask, quirks: Quirks) -> Value {
        let most = self.tuning.max_reply_tokens;
        ask.reply_limit = ask.reply_limit.map(|left| left.min(most.unwrap_or(CAPPED_REPLY_TOKENS))).or(most);
        let temperature = self.tuning.temperature.filter(|_| !quirks.no_temperature);
        let model = &self.endpoint.model;
        let request = Request { model, conversation, ask, temperature, context_tokens: self.context_tokens, quirks };
        self.endpoint.provider.dialect().encode(&request)
    }

    fn read(&self, body: &Value, ask: Ask, estimate: u64) -> Result<Reply> {
        let Some(mut reply) = self.endpoint.provider.dialect().decode(body) else {
            bail!("{}", self.endpoint.redact(&Refusal::not_a_reply(&body.to_string()).to_string()));
        };
        reply.text = reply_text::without_reasoning(&reply.text).to_owned();
        if reply.calls.is_empty() {
            (reply.text, reply.calls) = reply_text::extract_calls(&reply.text, ask.tools);
            if ask.may_call && !reply.calls.is_empty() {
                self.warn("the server left tool calls in the text; they were run, but vLLM needs --tool-call-parser");
            }
        }
        if reply.usage.total() == 0 {
            let output_tokens = reply.message.to_string().len() as u64 / BYTES_PER_TOKEN;
            reply.usage = Usage { input_tokens: estimate, output_tokens, cached_tokens: 0, estimated: true };
        } else if was_truncated(estimate, reply.usage.input_tokens) {
            self.limit_prompt(reply.usage.input_tokens);
            self.warn("the server read only part of a prompt, so later ones were shortened; for Ollama, use --provider ollama");
        }
        Ok(reply)
    }

    /// Fails unless the refusal names a parameter that the refused request, written with `sent`, could do without.
    fn adapt(&self, sent: Quirks, refusal: &Refusal) -> Result<()> {
        let quirks = &mut self.learned().quirks;
        match refusal.kind {
            Kind::Temperature if !sent.no_temperature && self.tuning.temperature.is_some() => {
                quirks.no_temperature = true;
            }
            Kind::MaxTokens if !sent.no_max_tokens => quirks.no_max_tokens = true,
            Kind::ToolChoice if !sent.no_tool_choice => quirks.no_tool_choice = true,
            _ => bail!("{refusal}{}", self.endpoint.remedy(refusal.kind)),
        }
        Ok(())
    }

    fn limit_prompt(&self, tokens: u64) {
        let mut learned = self.learned();
        learned.prompt_tokens = learned.prompt_tokens.min(tokens);
    }

    fn warn(&self, warning: &str) {
        self.learned().warnings.insert(warning.into());
    }

    fn learned(&self) -> MutexGuard<'_, Learned> {
        self.learned.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A server that drops text silently gives itself away by counting under half the tokens that were sent.
/// No context window is under a thousand tokens, so a smaller count has another cause.
fn was_truncated(estimate: u64, counted: u64) -> bool {
    counted >= 1024 && counted < estimate / 2
}
