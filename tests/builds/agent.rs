//! A coding agent's end of an MCP session.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use super::client;
use crate::support::Sandbox;

pub struct Agent {
    server: Child,
    output: Lines<BufReader<ChildStdout>>,
    pub progress: Vec<Value>,
}

impl Agent {
    pub fn start(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        let mut command = client(sandbox);
        let mut server =
            command.arg("mcp").args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap()).lines();
        let (mut agent, me) = (Self { output, server, progress: Vec::new() }, json!({"name": "test", "version": "1"}));
        agent.ask("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": me}));
        agent.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        agent
    }

    /// Gives the whole answer, with its `result` or `error`.
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        loop {
            let message: Value = serde_json::from_str(&self.output.next().unwrap().unwrap()).unwrap();
            if message["method"] != "notifications/progress" {
                return message;
            }
            self.progress.push(message["params"]["message"].clone());
        }
    }

    /// Gives the tool's text.
    pub fn call(&mut self, name: &str, arguments: Value) -> String {
        let answer =
            self.ask("tools/call", json!({"name": name, "arguments": arguments, "_meta": {"progressToken": 7}}));
        answer["result"]["content"][0]["text"].as_str().unwrap().into()
    }

    pub fn end(mut self) {
        drop(self.server.stdin.take());
        assert!(self.server.wait().unwrap().success());
    }

    fn send(&self, message: Value) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }
}
