//! A scripted model server on loopback. Like a real one, it refuses a request that breaks its dialect's rules.
//! A script may answer in Chat Completions to the Responses and Messages APIs too; the server translates.

mod anthropic;
mod chat;
mod responses;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::http::{HeaderMap, Response, Uri};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

/// The name of a model that reasons unasked, as the newest do. Any other name is an older model.
pub const REASONER: &str = "reasoner";
/// What it spends before it says anything.
const REASONING_TOKENS: u64 = 6000;

#[derive(Clone, Debug)]
pub struct Request {
    /// With its query.
    pub path: String,
    pub headers: HeaderMap,
    pub body: Value,
    pub received: Instant,
    /// How many others were being answered when it came.
    pub ahead: usize,
}

impl Request {
    pub fn messages(&self) -> &[Value] {
        self.body.get("input").unwrap_or(&self.body["messages"]).as_array().unwrap()
    }

    /// How many replies of the model the history holds.
    pub fn turn(&self) -> usize {
        let is_models = |item: &Value| {
            item["role"] == "assistant" || item["type"] == "reasoning" || item["type"] == "function_call"
        };
        self.messages().windows(2).filter(|pair| !is_models(&pair[0]) && is_models(&pair[1])).count()
    }

    /// The first user message.
    pub fn task(&self) -> &str {
        let content = &self.messages().iter().find(|message| message["role"] == "user").unwrap()["content"];
        content.as_str().or(content[0]["text"].as_str()).unwrap()
    }

    pub fn last_content(&self) -> String {
        let last = self.messages().last().unwrap();
        let content = last.get("output").unwrap_or(&last["content"]);
        content.as_str().map_or_else(|| content.to_string(), String::from)
    }

    pub fn asks_for_culprits(&self) -> bool {
        self.last_content().to_lowercase().contains("a program reads your answer")
    }

    pub fn may_call(&self) -> bool {
        self.body["tools"].is_array() && self.body["tool_choice"].is_null()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    fn fault(&self) -> Option<&'static str> {
        match &self.path {
            path if path.contains("/chat/completions") => chat::fault(self),
            path if path.contains("/responses") => responses::fault(self),
            path if path.contains("/v1/messages") => anthropic::fault(self),
            _ => None,
        }
    }
}

fn first_broken(rules: &[(bool, &'static str)]) -> Option<&'static str> {
    rules.iter().find(|(holds, _)| !holds).map(|(_, fault)| *fault)
}

fn is_json_text(arguments: &Value) -> bool {
    arguments.as_str().is_some_and(|text| serde_json::from_str::<Value>(text).is_ok())
}

pub struct Answer {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Value,
}

impl Answer {
    pub fn json(status: u16, body: Value) -> Self {
        Self { status, headers: Vec::new(), body }
    }

    pub fn error(status: u16, code: &str, message: &str) -> Self {
        Self::json(status, json!({"error": {"code": code, "message": message}}))
    }

    pub fn message(mut message: Value) -> Self {
        message["role"] = "assistant".into();
        Self::json(200, json!({"choices": [{"message": message, "finish_reason": "stop"}]}))
    }

    pub fn text(text: &str) -> Self {
        Self::message(json!({"content": text}))
    }

    /// Calls, each a name and its arguments.
    pub fn calls(calls: &[(&str, &str)]) -> Self {
        let call = |(id, (name, arguments)): (usize, &(&str, &str))| json!({"id": format!("call_{id}"), "type": "function", "function": {"name": name, "arguments": arguments}});
        Self::message(json!({"content": null, "tool_calls": calls.iter().enumerate().map(call).collect::<Value>()}))
    }

    /// A model that reads `culprit`, explains, and names it.
    pub fn blaming(culprit: &str, request: &Request) -> Self {
        match request.turn() {
            _ if request.asks_for_culprits() => Self::text(culprit),
            0 if request.may_call() => Self::calls(&[("get_code_snippet", &json!({"signature": culprit}).to_string())]),
            _ => Self::text(&format!("The fault is in {culprit}.")),
        }
    }

    pub fn with_header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub fn with_usage(mut self, prompt: usize, completion: usize) -> Self {
        self.body["usage"] = json!({"prompt_tokens": prompt, "completion_tokens": completion});
        self
    }

    /// Any usage is passed on as it is.
    fn translated(self, place: usize, request: &Request) -> Self {
        let mut body = match self.body.pointer("/choices/0/message") {
            Some(message) if request.path.contains("/responses") => responses::reply(message, place, request),
            Some(message) if request.path.contains("/v1/messages") => anthropic::reply(message, place, request),
            _ => return self,
        };
        body["usage"] = self.body["usage"].clone();
        Self { body, ..self }
    }
}

pub struct ModelServer {
    /// Without a path.
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
    runtime: Option<Runtime>,
}

impl ModelServer {
    /// The script gets each request with its place in the order of arrival. It may block.
    pub fn start(script: impl Fn(usize, &Request) -> Answer + Send + Sync + 'static) -> Self {
        let requests = Arc::new(Mutex::new(Vec::new()));
        let (seen, script) = (requests.clone(), Arc::new(script));
        let under_way = Arc::new(AtomicUsize::new(0));
        let handler = async move |uri: Uri, headers: HeaderMap, body: String| {
            let body = serde_json::from_str(&body).unwrap();
            let ahead = under_way.fetch_add(1, Ordering::SeqCst);
            let request = Request { path: uri.to_string(), headers, body, received: Instant::now(), ahead };
            let place = {
                let mut seen = seen.lock().unwrap();
                seen.push(request.clone());
                seen.len() - 1
            };
            let answer = match request.fault() {
                Some(fault) => Answer::error(400, "invalid_request", fault),
                None => tokio::task::spawn_blocking(move || script(place, &request).translated(place, &request))
                    .await
                    .unwrap(),
            };
            under_way.fetch_sub(1, Ordering::SeqCst);
            let response = Response::builder().status(answer.status);
            let response =
                answer.headers.iter().fold(response, |response, (name, value)| response.header(*name, value));
            response.body(answer.body.to_string()).unwrap()
        };
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        runtime.spawn(axum::serve(listener, axum::Router::new().fallback(handler)).into_future());
        Self { url, requests, runtime: Some(runtime) }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for ModelServer {
    fn drop(&mut self) {
        // Without waiting for a script that is still blocked.
        self.runtime.take().unwrap().shutdown_background();
    }
}
