//! A scripted model server on loopback. Like a real one, it refuses a chat history that is not well formed.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::http::{HeaderMap, Response, Uri};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

#[derive(Clone, Debug)]
pub struct Request {
    /// With its query.
    pub path: String,
    pub headers: HeaderMap,
    pub body: Value,
    pub received: Instant,
}

impl Request {
    pub fn messages(&self) -> &[Value] {
        self.body["messages"].as_array().unwrap()
    }

    /// How many replies of the model the history holds.
    pub fn turn(&self) -> usize {
        self.messages().iter().filter(|message| message["role"] == "assistant").count()
    }

    /// The first user message.
    pub fn task(&self) -> &str {
        self.messages()[1]["content"].as_str().unwrap()
    }

    pub fn last_content(&self) -> String {
        let content = &self.messages().last().unwrap()["content"];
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
        let mut unanswered = BTreeSet::new();
        for message in self.messages() {
            if message["role"] == "tool" {
                if !unanswered.remove(message["tool_call_id"].as_str().unwrap_or_default()) {
                    return Some("a tool message answers no call");
                }
            } else if !unanswered.is_empty() {
                break;
            }
            for call in message["tool_calls"].as_array().into_iter().flatten() {
                if call["function"]["arguments"]
                    .as_str()
                    .is_none_or(|text| serde_json::from_str::<Value>(text).is_err())
                {
                    return Some("arguments must be a string of JSON");
                }
                unanswered.insert(call["id"].as_str().unwrap_or("no id"));
            }
        }
        match &self.body {
            _ if !unanswered.is_empty() => Some("a call has no tool message"),
            body if !body["n"].is_null() => Some("n bills every choice"),
            body if body["tools"].is_null() && !body["tool_choice"].is_null() => Some("a choice needs tools"),
            _ => None,
        }
    }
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
        let handler = async move |uri: Uri, headers: HeaderMap, body: String| {
            let body = serde_json::from_str(&body).unwrap();
            let request = Request { path: uri.to_string(), headers, body, received: Instant::now() };
            let place = {
                let mut seen = seen.lock().unwrap();
                seen.push(request.clone());
                seen.len() - 1
            };
            let answer = match request.path.contains("/chat/completions").then(|| request.fault()).flatten() {
                Some(fault) => Answer::error(400, "invalid_request", fault),
                None => tokio::task::spawn_blocking(move || script(place, &request)).await.unwrap(),
            };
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
