//! What the model's tools that run tests have in common. They are the client's own, since the daemon runs nothing.

use autofl::v1::{CallToolResponse, Tool};

pub fn define(name: &str, description: &str, parameters_json: &str) -> Tool {
    let (name, description, parameters_json) = (name.into(), description.into(), parameters_json.into());
    Tool { name, description, parameters_json, in_paper: false, needs_session: true }
}

/// A model may put a namespace before the name.
pub fn is_called(called: &str, name: &str) -> bool {
    called.rsplit('.').next() == Some(name)
}

pub fn response(answer: Result<String, String>) -> CallToolResponse {
    CallToolResponse { is_error: answer.is_err(), text: answer.unwrap_or_else(|text| text), ..Default::default() }
}
