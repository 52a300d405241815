//! One run: the model calls tools until it can explain the failure, then names the culprits.

use anyhow::{Result, bail, ensure};
use autofl::v1::CallToolResponse;
use indicatif::ProgressBar;

use super::record::RunRecord;
use super::{Investigation, PromptStyle, prompt};
use crate::experiments::{Inspector, Patcher};
use crate::llm::{Ask, Conversation, Reply, ToolCall, ToolResult};
use crate::terminal::excerpt;

/// A reply with less room than this says nothing.
const SHORTEST_REPLY_TOKENS: u64 = 64;
/// Well under the daemon's limit on a request.
const LONGEST_ARGUMENTS: usize = 64 << 10;

pub struct Inquiry<'a> {
    pub job: &'a Investigation<'a>,
    pub conversation: Conversation,
    /// Written as the run goes, so that it holds what is known when the run is interrupted.
    pub record: &'a mut RunRecord,
    /// This run's share of the token cap.
    pub allowance: Option<u64>,
    pub progress: ProgressBar,
    pub has_explained: bool,
}

impl Inquiry<'_> {
    pub async fn complete(mut self) {
        let outcome = match self.explain().await {
            Ok(()) => self.name_culprits().await,
            failed => failed,
        };
        self.record.error = outcome.err().map(|error| format!("{error:#}"));
    }

    /// Stage 1.
    async fn explain(&mut self) -> Result<()> {
        let mut may_call = self.job.plan.max_calls > 0;
        // A turn needs tokens for its own prompt and for those of the turns that must follow it.
        while self.can_afford(2) {
            let reply = if may_call { self.ask(true).await? } else { self.ask_for_text().await? };
            if reply.calls.is_empty() || !may_call {
                if reply.calls.is_empty() && !reply.text.is_empty() {
                    self.conversation.add_turn(reply.message, Vec::new());
                }
                self.record.explanation = reply.text;
                break;
            }
            let mut results = self.run_calls(&reply).await?;
            may_call = self.record.calls.len() < self.job.plan.max_calls && self.can_afford(5);
            if let Some(last) = results.last_mut().filter(|_| !may_call) {
                // Some APIs allow no user message straight after a tool's.
                last.text += &format!("\n\n{}", prompt::OUT_OF_CALLS.trim());
            }
            self.conversation.add_turn(reply.message, results);
        }
        Ok(())
    }

    /// Stage 2.
    async fn name_culprits(&mut self) -> Result<()> {
        self.has_explained = true;
        let text = &self.record.explanation;
        if let Some((explanation, name)) = text.rsplit_once(prompt::CULPRIT).filter(|_| self.job.is_proven) {
            let (explanation, name) =
                (explanation.trim_end_matches(['`', '*', ' ', '\n']), name.trim_matches(['`', '*', ' ']));
            (self.record.explanation, self.record.answer) = (explanation.into(), Some(name.into()));
            return Ok(());
        }
        let question = prompt::final_question(self.job.plan.style);
        self.conversation.tell(question);
        self.record.note_question(question);
        self.progress.set_message("naming the culprits");
        let reply = self.ask_for_text().await?;
        match (reply.text.is_empty(), reply.cut_short) {
            (true, true) => bail!("the model used up its reply before it answered; raise --max-reply-tokens"),
            (true, false) => bail!("the model gave an empty answer"),
            (false, _) => self.record.answer = Some(reply.text),
        }
        Ok(())
    }

    /// Asks with calls forbidden, and once more if the reply is a call all the same, or empty.
    async fn ask_for_text(&mut self) -> Result<Reply> {
        let reply = self.ask(false).await?;
        if !reply.calls.is_empty() {
            self.job.model.distrust_tool_choice();
        } else if !reply.text.is_empty() {
            return Ok(reply);
        }
        if self.can_afford(1) { self.ask(false).await } else { Ok(reply) }
    }

    async fn ask(&mut self, may_call: bool) -> Result<Reply> {
        ensure!(self.can_afford(1), "its share of --max-tokens ran out");
        let reply_limit = match self.has_explained {
            true => self.tokens_left_after(1),
            // This reply is paid for again in the next prompt, and the answer must still fit.
            false => self.tokens_left_after(2).map(|left| (left / 3).max(SHORTEST_REPLY_TOKENS)),
        };
        let ask = Ask { tools: &self.job.tools, may_call, reply_limit };
        let show = |wait: &str| self.progress.set_message(wait.to_owned());
        let reply = self.job.model.reply(&mut self.conversation, ask, &show).await?;
        self.record.note_reply(&reply);
        Ok(reply)
    }

    /// Every call gets a result, even one past the budget: APIs refuse a history with an unanswered call.
    async fn run_calls(&mut self, reply: &Reply) -> Result<Vec<ToolResult>> {
        let mut results = Vec::new();
        for (place, call) in reply.calls.iter().enumerate() {
            if self.record.calls.len() >= self.job.plan.max_calls {
                results.push(ToolResult { call: call.clone(), text: prompt::NOT_RUN.trim().into(), is_error: true });
                continue;
            }
            self.progress.set_message(excerpt(&format!("{} {}", call.name, call.arguments), 200));
            let response = self.call_tool(call).await?;
            results.push(ToolResult { call: call.clone(), text: response.text.clone(), is_error: response.is_error });
            self.record.note_call(call, if place == 0 { &reply.text } else { "" }, response);
        }
        Ok(results)
    }

    async fn call_tool(&self, call: &ToolCall) -> Result<CallToolResponse> {
        if call.name.len() + call.arguments.len() > LONGEST_ARGUMENTS {
            let text = prompt::CALL_TOO_LONG.trim().into();
            return Ok(CallToolResponse { text, is_error: true, ..CallToolResponse::default() });
        }
        if let Some(patcher) = self.job.aids.patcher.as_ref().filter(|_| Patcher::is_called(&call.name)) {
            return Ok(patcher.try_patch(&call.arguments).await);
        }
        let is_offered = self.job.plan.style == PromptStyle::Guided;
        if let Some(inspector) = self.job.aids.inspector.filter(|_| is_offered && Inspector::is_called(&call.name)) {
            return Ok(inspector.inspect(&call.arguments, self.record.failures[0]).await);
        }
        self.job.session.call_tool(&call.name, &call.arguments, self.job.plan.style == PromptStyle::Paper).await
    }

    fn can_afford(&mut self, prompts: u64) -> bool {
        self.tokens_left_after(prompts).is_none_or(|left| left >= SHORTEST_REPLY_TOKENS * prompts)
    }

    /// What would remain of the allowance after sending the present prompt so many times; `None` with no cap.
    fn tokens_left_after(&mut self, prompts: u64) -> Option<u64> {
        let left = self.allowance?.saturating_sub(self.record.usage.total());
        Some(left.saturating_sub(prompts * self.job.model.fit(&mut self.conversation, &self.job.tools)))
    }
}
