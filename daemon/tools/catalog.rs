//! Each tool's name, description, parameter and function.

use serde_json::{Value, json};

use super::{Outcome, Scope, change, covered, failures, files, lists, reading};
use crate::session::Session;
use Handler::{Anywhere, InSession};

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
    Tool::new("get_covered_classes", None, InSession(covered::list_classes))
        .of_paper()
        .does("Lists the classes that the failing tests ran."),
    Tool::new("get_covered_methods", Some(CLASS_NAME), InSession(covered::list_methods))
        .of_paper()
        .does("Lists the methods of one class that the failing tests ran."),
    Tool::new("get_code_snippet", Some(SIGNATURE), Anywhere(reading::show_code))
        .of_paper()
        .quick()
        .does("Shows the source of a method, constructor, field or test, with line numbers."),
    Tool::new("get_comments", Some(SIGNATURE), Anywhere(reading::show_comments))
        .of_paper()
        .quick()
        .does("Shows the Javadoc of a method, constructor, field or test: what it is meant to do."),
    Tool::new("search_code", Some(QUERY), Anywhere(lists::search))
        .does("Finds methods and fields by the words in their names, signatures and Javadoc."),
    Tool::new("get_callers", Some(SIGNATURE), Anywhere(lists::callers))
        .does("Lists the methods that may call a method or constructor, each with the line of the call."),
    Tool::new("get_callees", Some(SIGNATURE), Anywhere(lists::callees))
        .does("Lists the repository's methods and constructors that a method may call."),
    Tool::new("get_class_outline", Some(CLASS_NAME), Anywhere(lists::outline))
        .does("Lists a class's supertypes, fields, methods and nested classes, without their code."),
    Tool::new("get_field_uses", Some(FIELD), Anywhere(lists::field_uses))
        .does("Lists the lines that write a field, and those that read it."),
    Tool::new("find_text", Some(TEXT), Anywhere(files::find))
        .does("Lists the lines of source, resources and build files that hold some exact text."),
    Tool::new("read_file", Some(PATH), Anywhere(files::read))
        .does("Shows lines of a source file, a resource or a build file."),
    Tool::new("get_failure", Some(TEST), InSession(failures::show))
        .does("Shows any failing test's message, stack trace and whole source."),
    Tool::new("get_diff", Some(CHANGED_PATH), InSession(change::show))
        .does("Shows what changed since the tests last passed."),
];

impl Tool {
    const fn new(name: &'static str, parameter: Option<Parameter>, handler: Handler) -> Self {
        Self { name, description: "", in_paper: false, is_quick: false, parameter, handler }
    }

    const fn does(self, description: &'static str) -> Self {
        Self { description, ..self }
    }

    const fn of_paper(self) -> Self {
        Self { in_paper: true, ..self }
    }

    const fn quick(self) -> Self {
        Self { is_quick: true, ..self }
    }
    pub fn needs_session(&self) -> bool {
        matches!(self.handler, InSession(_))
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
