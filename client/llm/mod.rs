//! Talking to a language model. Each wire format is a `Dialect`; nothing outside this folder knows which is spoken.

mod anthropic;
mod bounds;
mod conversation;
mod effort;
mod endpoint;
mod http;
mod ollama;
mod openai;
mod provider;
mod reasoning;
mod refusal;
mod reply_text;
mod responses;
mod route;

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use autofl::v1::Tool;
use serde_json::Value;

use bounds::{LONGEST_TEXT, MOST_CALLS};
pub use conversation::{Conversation, Reply, ToolCall, ToolResult, Usage};
pub use effort::Effort;
pub use endpoint::Endpoint;
pub use provider::Provider;
use refusal::{Kind, Refusal};

/// Code and JSON take three to four bytes a token. The low end errs on the safe side.
const BYTES_PER_TOKEN: u64 = 3;
/// Where a reply needs a limit and the user gave none.
const PLAIN_REPLY_TOKENS: u64 = 4096;
const REASONED_REPLY_TOKENS: u64 = 16_000;
const RETRIES_OF_A_GARBLED_CALL: u32 = 3;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    pub effort: Option<Effort>,
    pub temperature: Option<f64>,
    pub max_reply_tokens: Option<u64>,
    pub context_tokens: Option<u64>,
    pub timeout: Option<Duration>,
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
    effort: Option<Effort>,
    temperature: Option<f64>,
    context_tokens: u64,
    quirks: Quirks,
}

trait Dialect: Sync {
    fn encode(&self, request: &Request) -> Value;

    fn needs_reply_limit(&self) -> bool {
        false
    }

    /// A JSON pointer to the list that holds a reply's calls.
    fn calls_at(&self) -> &'static str;

    /// The reason, if the body says that the model or a filter would not answer.
    fn declined(&self, _body: &Value) -> Option<String> {
        None
    }

    /// Whether the server says that the model wrote a call which it could not read.
    fn is_garbled(&self, _body: &Value) -> bool {
        false
    }

    /// `None` if the body is not a reply in this dialect.
    fn decode(&self, body: &Value) -> Option<Reply>;
}

/// Parameters that this server turned out not to take.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Quirks {
    no_temperature: bool,
    no_max_tokens: bool,
    no_tool_choice: bool,
    no_encrypted_reasoning: bool,
    reply_ceiling: Option<u64>,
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
        let http = http::Transport::new(&endpoint, tuning.timeout.unwrap_or(DEFAULT_TIMEOUT))?;
        Ok(Self { http, endpoint, tuning, context_tokens, learned })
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
        let mut garbled = 0;
        loop {
            let estimate = self.fit(conversation, ask.tools);
            let quirks = self.learned().quirks;
            match self.http.post(&self.endpoint, &self.encode(conversation, ask, quirks), on_wait).await {
                Ok(body) if self.endpoint.api.dialect().is_garbled(&body) => {
                    garbled += 1;
                    ensure!(
                        garbled <= RETRIES_OF_A_GARBLED_CALL,
                        "the model wrote a malformed tool call {garbled} times in a row"
                    );
                }
                Ok(body) => {
                    // Servers may leave earlier reasoning out of their count.
                    let plain = estimate.saturating_sub(conversation.reasoning_bytes() as u64 / BYTES_PER_TOKEN);
                    return self.read(body, ask, plain);
                }
                Err(refusal) if refusal.kind == Kind::ReplyUsedUp => {
                    return Ok(Reply::used_up(estimate, self.reply_limit(ask, quirks).unwrap_or(0)));
                }
                Err(refusal) if refusal.kind == Kind::StaleReasoning => {
                    ensure!(conversation.drop_reasoning(), "{refusal}");
                }
                Err(refusal) if refusal.kind == Kind::TooLong => {
                    self.limit_prompt(estimate * 3 / 4);
                    if self.fit(conversation, ask.tools) >= estimate {
                        bail!("the model's context is too small even for the shortest prompt: {refusal}");
                    }
                }
                Err(refusal) => self.adapt(ask, quirks, &refusal)?,
            }
        }
    }

    /// For a server that let the model call a tool when it was told not to.
    pub fn distrust_tool_choice(&self) {
        self.learned().quirks.no_tool_choice = true;
    }

    fn encode(&self, conversation: &Conversation, ask: Ask, quirks: Quirks) -> Value {
        self.endpoint.api.dialect().encode(&Request {
            model: &self.endpoint.model,
            conversation,
            ask: Ask { reply_limit: self.reply_limit(ask, quirks), ..ask },
            effort: self.tuning.effort,
            temperature: self.tuning.temperature.filter(|_| !quirks.no_temperature),
            context_tokens: self.context_tokens,
            quirks,
        })
    }

    /// `None` leaves it to the provider.
    fn reply_limit(&self, ask: Ask, quirks: Quirks) -> Option<u64> {
        let may_reason = self.tuning.effort.is_some_and(|effort| effort != Effort::None);
        let usual = match may_reason || self.endpoint.reasons_by_default() {
            true => (self.context_tokens / 4).clamp(PLAIN_REPLY_TOKENS, REASONED_REPLY_TOKENS),
            false => PLAIN_REPLY_TOKENS,
        };
        let is_needed = ask.reply_limit.is_some() || self.endpoint.api.dialect().needs_reply_limit();
        let wanted = self.tuning.max_reply_tokens.or(is_needed.then_some(usual))?;
        Some([ask.reply_limit, quirks.reply_ceiling].into_iter().flatten().fold(wanted, u64::min))
    }

    fn read(&self, mut body: Value, ask: Ask, estimate: u64) -> Result<Reply> {
        let dialect = self.endpoint.api.dialect();
        if let Some(reason) = dialect.declined(&body) {
            bail!("{}{}", Refusal::declined(&self.endpoint.redact(&reason)), self.endpoint.remedy(Kind::Declined));
        }
        let listed = body.pointer_mut(dialect.calls_at()).and_then(Value::as_array_mut);
        let listed_too_many = listed.is_some_and(bounds::drop_extra_calls);
        let Some(mut reply) = dialect.decode(&body) else {
            bail!("{}", Refusal::not_a_reply(&self.endpoint.redact(&body.to_string())));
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
        if listed_too_many || reply.calls.len() > MOST_CALLS {
            reply.calls.truncate(MOST_CALLS);
            self.warn(&format!("the model made over {MOST_CALLS} tool calls in one reply; the rest were dropped"));
        }
        if bounds::cut_texts(&mut reply) {
            self.warn(&format!("the model wrote over {} KiB in one reply; its middle was cut", LONGEST_TEXT >> 10));
        }
        Ok(reply)
    }

    /// Fails unless the refusal names a parameter that the refused request, written with `sent`, could do without.
    fn adapt(&self, ask: Ask, sent: Quirks, refusal: &Refusal) -> Result<()> {
        let quirks = &mut self.learned().quirks;
        match refusal.kind {
            Kind::Temperature if !sent.no_temperature && self.tuning.temperature.is_some() => {
                quirks.no_temperature = true;
            }
            Kind::MaxTokens if !sent.no_max_tokens => quirks.no_max_tokens = true,
            Kind::ToolChoice if !sent.no_tool_choice => quirks.no_tool_choice = true,
            Kind::EncryptedReasoning if !sent.no_encrypted_reasoning => quirks.no_encrypted_reasoning = true,
            Kind::ReplyCeiling(most) if self.reply_limit(ask, sent) > Some(most) => quirks.reply_ceiling = Some(most),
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
