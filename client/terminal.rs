//! Writing to stdout and stderr. Text from tests, source or a model never reaches them as control codes.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Context, Result};
use console::style;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

pub const EXIT_ERROR: u8 = 2;

/// NO_COLOR also beats CLICOLOR_FORCE, which CI systems set for every program.
pub fn honour_no_color() {
    if std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) {
        console::set_colors_enabled(false);
        console::set_colors_enabled_stderr(false);
    }
}

/// Writes a result. A closed pipe is no error: the reader has what it wanted.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to stdout"),
    }
}

/// Writes lines that hold untrusted text.
pub fn print_lines(lines: impl IntoIterator<Item = String>) -> Result<()> {
    print(lines.into_iter().map(|line| plain(&line) + "\n").collect::<String>())
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(json(value)?)
}

/// Indented JSON in which every character that could steer a terminal is escaped.
pub fn json(value: &impl Serialize) -> Result<String> {
    let mut escaped = String::new();
    for character in serde_json::to_string_pretty(value)?.chars() {
        match character {
            unsafe_one if steers_terminal(unsafe_one) => escaped += &format!("\\u{:04x}", u32::from(unsafe_one)),
            other => escaped.push(other),
        }
    }
    Ok(escaped + "\n")
}

pub fn note(message: &str) {
    let _ = writeln!(io::stderr(), "{}", plain(message));
}

pub fn warn_all(warnings: &[String]) {
    for warning in warnings {
        let _ = writeln!(io::stderr(), "{} {}", style("warning:").for_stderr().yellow().bold(), plain(warning));
    }
}

pub fn error(error: &anyhow::Error) {
    let _ = writeln!(io::stderr(), "{} {}", style("error:").for_stderr().red().bold(), plain(&format!("{error:#}")));
}

/// A line of live progress on stderr, shown only on a terminal and erased when dropped.
pub fn spinner(message: &str) -> ProgressBar {
    start_spinning(ProgressBar::new_spinner(), message)
}

pub fn start_spinning(bar: ProgressBar, message: &str) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {prefix}{wide_msg}").expect("the template is valid");
    let bar = bar.with_style(style).with_message(one_line(message)).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    bar
}

/// The text without colour codes, and with U+FFFD for any other control character but line feed and tab.
pub fn plain(text: &str) -> String {
    let visible = |character| if steers_terminal(character) { char::REPLACEMENT_CHARACTER } else { character };
    console::strip_ansi_codes(text).replace("\r\n", "\n").chars().map(visible).collect()
}

pub fn one_line(text: &str) -> String {
    plain(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The text with its own spaces, for a path. A line feed in one would start a line of its own in a report.
pub fn in_line(text: &str) -> String {
    plain(text).replace(['\n', '\t'], "\u{fffd}")
}

/// One line of at most `limit` characters, and an ellipsis if there was more.
pub fn excerpt(text: &str, limit: usize) -> String {
    let line = one_line(text);
    match line.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

/// One line for a shell. Only the words that need quotes get them.
pub fn shell_words(words: &[String]) -> Option<String> {
    let is_plain = |word: &str| {
        word.starts_with(|it: char| it != '#')
            && word.chars().all(|it| it.is_ascii_alphanumeric() || "-_./:=,@#+".contains(it))
    };
    let quoted =
        |word: &String| if is_plain(word) { Some(word.clone()) } else { shlex::try_quote(word).ok().map(Into::into) };
    Some(words.iter().map(quoted).collect::<Option<Vec<_>>>()?.join(" "))
}

fn steers_terminal(character: char) -> bool {
    let reorders_text = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    reorders_text || (character.is_control() && !matches!(character, '\n' | '\t'))
}
