//! Each tool's name, description, parameter and function.

use serde_json::{Value, json};

use super::{Outcome, Scope, change, covered, failures, files, lists, reading};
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

#[derive(PartialEq)]
pub(super) struct Parameter {
    pub name: &'static str,
    pub description: &'static str,
    pub example: &'static str,
    pub is_required: bool,
}

const fn required(name: &'static str, description: &'static str, example: &'static str) -> Parameter {
    Parameter { name, description, example, is_required: true }
}

#[derive(Clone, Copy)]
pub(super) enum Handler {
    Anywhere(fn(Scope, &str) -> Outcome),
    InSession(fn(Scope, &Session, &str) -> Outcome),
}

const CLASS_NAME: Parameter = required("class_name", "The name of a class", "com.example.Cart");
pub(super) const SIGNATURE: Parameter =
    required("signature", "The member's class, name and parameter types", "com.example.Cart.total(String, int)");
const QUERY: Parameter = required("query", "Words or identifiers", "round discount percent");
const FIELD: Parameter = required("field", "The field's class and name", "com.example.Cart.lines");
const TEXT: Parameter = required("text", "The exact text, in its case and with no wildcards", "cart.max-lines");
pub(super) const PATH: Parameter =
    required("path", "A path or its end, with a line or lines after a colon if wanted", "resources/cart.yml:10-40");
pub(super) const TEST: Parameter = required("test", "The failure's number, or its test's name", "CartTest.addsUp");
const CHANGED_PATH: Parameter =
    Parameter { is_required: false, ..required("path", "Only this file, if given", "src/main/java/Cart.java") };

pub const TOOLS: [Tool; 13] = [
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
    Tool {
        name: "get_field_uses",
        description: "Lists the lines that write a field, and those that read it.",
        in_paper: false,
        is_quick: false,
        parameter: Some(FIELD),
        handler: Handler::Anywhere(lists::field_uses),
    },
    Tool {
        name: "find_text",
        description: "Lists the lines of source, resources and build files that hold some exact text.",
        in_paper: false,
        is_quick: false,
        parameter: Some(TEXT),
        handler: Handler::Anywhere(files::find),
    },
    Tool {
        name: "read_file",
        description: "Shows lines of a source file, a resource or a build file.",
        in_paper: false,
        is_quick: false,
        parameter: Some(PATH),
        handler: Handler::Anywhere(files::read),
    },
    Tool {
        name: "get_failure",
        description: "Shows any failing test's message, stack trace and whole source.",
        in_paper: false,
        is_quick: false,
        parameter: Some(TEST),
        handler: Handler::InSession(failures::show),
    },
    Tool {
        name: "get_diff",
        description: "Shows what changed since the tests last passed.",
        in_paper: false,
        is_quick: false,
        parameter: Some(CHANGED_PATH),
        handler: Handler::InSession(change::show),
    },
];

impl Tool {
    pub fn needs_session(&self) -> bool {
        matches!(self.handler, Handler::InSession(_))
    }

    /// The JSON Schema of its arguments.
    pub fn schema(&self) -> Value {
        let Some(Parameter { name, description, example, is_required }) = self.parameter else {
            return json!({ "type": "object", "properties": {} });
        };
        let property = json!({ "type": "string", "description": format!("{description}, such as {example}") });
        json!({ "type": "object", "properties": { name: property }, "required": Vec::from_iter(is_required.then_some(name)) })
    }
}
