//! Each tool's name, description, parameter and function.

use serde_json::{Value, json};

use super::{Outcome, Scope, covered, lists, reading};
use crate::session::Session;

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub in_paper: bool,
    /// It reads one member, so it takes well under a millisecond.
    pub is_quick: bool,
    pub(super) parameter: Option<Parameter>,
    pub(super) handler: Handler,
}

pub(super) struct Parameter {
    pub name: &'static str,
    pub description: &'static str,
    pub example: &'static str,
}

#[derive(Clone, Copy)]
pub(super) enum Handler {
    Anywhere(fn(Scope, &str) -> Outcome),
    InSession(fn(Scope, &Session, &str) -> Outcome),
}

const CLASS_NAME: Parameter =
    Parameter { name: "class_name", description: "The name of a class", example: "com.example.Cart" };
pub(super) const SIGNATURE: Parameter = Parameter {
    name: "signature",
    description: "The member's class, name and parameter types",
    example: "com.example.Cart.total(String, int)",
};
const QUERY: Parameter =
    Parameter { name: "query", description: "Words or identifiers", example: "round discount percent" };

pub const TOOLS: [Tool; 8] = [
    Tool {
        name: "get_covered_classes",
        description: "Lists the classes that the failing tests ran.",
        in_paper: true,
        is_quick: false,
        parameter: None,
        handler: Handler::InSession(covered::list_classes),
    },
    Tool {
        name: "get_covered_methods",
        description: "Lists the methods of one class that the failing tests ran.",
        in_paper: true,
        is_quick: false,
        parameter: Some(CLASS_NAME),
        handler: Handler::InSession(covered::list_methods),
    },
    Tool {
        name: "get_code_snippet",
        description: "Shows the source of a method, constructor, field or test, with line numbers.",
        in_paper: true,
        is_quick: true,
        parameter: Some(SIGNATURE),
        handler: Handler::Anywhere(reading::show_code),
    },
    Tool {
        name: "get_comments",
        description: "Shows the Javadoc of a method, constructor, field or test: what it is meant to do.",
        in_paper: true,
        is_quick: true,
        parameter: Some(SIGNATURE),
        handler: Handler::Anywhere(reading::show_comments),
    },
    Tool {
        name: "search_code",
        description: "Finds methods and fields by the words in their names, signatures and Javadoc.",
        in_paper: false,
        is_quick: false,
        parameter: Some(QUERY),
        handler: Handler::Anywhere(lists::search),
    },
    Tool {
        name: "get_callers",
        description: "Lists the methods that may call a method or constructor, each with the line of the call.",
        in_paper: false,
        is_quick: false,
        parameter: Some(SIGNATURE),
        handler: Handler::Anywhere(lists::callers),
    },
    Tool {
        name: "get_callees",
        description: "Lists the repository's methods and constructors that a method may call.",
        in_paper: false,
        is_quick: false,
        parameter: Some(SIGNATURE),
        handler: Handler::Anywhere(lists::callees),
    },
    Tool {
        name: "get_class_outline",
        description: "Lists a class's supertypes, fields, methods and nested classes, without their code.",
        in_paper: false,
        is_quick: false,
        parameter: Some(CLASS_NAME),
        handler: Handler::Anywhere(lists::outline),
    },
];

impl Tool {
    pub fn needs_session(&self) -> bool {
        matches!(self.handler, Handler::InSession(_))
    }

    /// The JSON Schema of its arguments.
    pub fn schema(&self) -> Value {
        let Some(Parameter { name, description, example }) = self.parameter else {
            return json!({ "type": "object", "properties": {} });
        };
        let property = json!({ "type": "string", "description": format!("{description}, such as {example}") });
        json!({ "type": "object", "properties": { name: property }, "required": [name] })
    }
}
