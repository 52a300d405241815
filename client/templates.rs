//! The one set-up of the template engine, for prompts and reports.

use minijinja::Environment;
use minijinja::syntax::SyntaxConfig;

/// An engine in which a line that holds only a tag leaves nothing behind.
pub fn engine() -> Environment<'static> {
    let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
    let mut engine = Environment::new();
    engine.set_syntax(syntax.expect("the delimiters are the default ones"));
    engine.add_filter("fenced", fenced);
    engine
}

/// A Markdown code block whose fence is longer than any run of backticks in the text.
pub fn fenced(text: &str, language: &str) -> String {
    let fence = "`".repeat(longest_backtick_run(text).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

pub fn longest_backtick_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}
