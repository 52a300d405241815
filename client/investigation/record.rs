//! What a run did and said, for the ranking, the reports and the transcripts.

use std::path::Path;

use anyhow::{Context, Result};
use autofl::saving::save;
use autofl::v1::{self, CallToolResponse};
use serde::Serialize;
use serde_json::{Value, json};

use super::Findings;
use super::prompt::Briefing;
use crate::llm::{Reply, ToolCall, Usage};
use crate::terminal;

const TRANSCRIPT_VERSION: u32 = 1;
/// Of an explanation or an answer, so that a model that rambles cannot push a ranking request past its limit.
const LONGEST_RANKED_TEXT: usize = 12 << 10;

#[derive(Default)]
pub struct RunRecord {
    /// The failures that the run was shown.
    pub failures: Vec<u32>,
    pub calls: Vec<Call>,
    pub explanation: String,
    pub answer: Option<String>,
    pub error: Option<String>,
    pub usage: Usage,
    listed: Vec<String>,
    saw_shortlist: bool,
    shown: Vec<v1::Place>,
    /// Every message in full, whatever was later dropped to fit the context.
    transcript: Vec<Value>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Call {
    pub name: String,
    /// An object; a string if the model wrote something that is not JSON.
    pub arguments: Value,
    /// What the model said as it made the call.
    pub remark: String,
    /// The methods whose code or Javadoc it was shown.
    pub read: Vec<String>,
    pub is_error: bool,
}

impl RunRecord {
    pub(super) fn new(briefing: &Briefing) -> Self {
        let transcript =
            vec![json!({"role": "system", "text": briefing.system}), json!({"role": "user", "text": briefing.task})];
        let (saw_shortlist, shown) = (briefing.has_shortlist, briefing.shown.clone());
        Self { failures: briefing.failures.clone(), saw_shortlist, shown, transcript, ..Self::default() }
    }

    pub(super) fn note_question(&mut self, question: &str) {
        self.transcript.push(json!({"role": "user", "text": question}));
    }

    pub(super) fn note_reply(&mut self, reply: &Reply) {
        self.usage += reply.usage;
        self.transcript.push(json!({"role": "assistant", "text": reply.text, "message": reply.message}));
    }

    pub(super) fn note_call(&mut self, call: &ToolCall, remark: &str, response: CallToolResponse) {
        let CallToolResponse { text, is_error, read, listed, shown, .. } = response;
        let arguments = serde_json::from_str(&call.arguments).unwrap_or_else(|_| call.arguments.as_str().into());
        self.transcript.push(json!({"role": "tool", "name": call.name, "arguments": arguments, "text": text}));
        self.calls.push(Call { name: call.name.clone(), arguments, remark: remark.into(), read, is_error });
        self.listed.extend(listed);
        self.shown.extend(shown);
    }

    /// A failed run has no answer, but what it read still counts.
    pub fn for_ranking(&self) -> v1::Run {
        let head = |text: &str| text[..text.floor_char_boundary(LONGEST_RANKED_TEXT)].to_owned();
        v1::Run {
            explanation: head(&self.explanation),
            answer: head(self.answer.as_deref().unwrap_or_default()),
            read: self.calls.iter().flat_map(|call| call.read.clone()).collect(),
            listed: self.listed.clone(),
            saw_shortlist: self.saw_shortlist,
            shown: self.shown.clone(),
        }
    }
}

/// Writes `run-1.json` and so on into a folder that exists.
pub fn save_transcripts(findings: &Findings, folder: &Path) -> Result<()> {
    for (place, run) in findings.runs.iter().enumerate() {
        let transcript = json!({
            "autofl_transcript": TRANSCRIPT_VERSION,
            "model": findings.model,
            "messages": run.transcript,
            "usage": run.usage,
            "error": run.error,
        });
        let file = folder.join(format!("run-{}.json", place + 1));
        save(&file, terminal::json(&transcript)?.as_bytes())
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    Ok(())
}
