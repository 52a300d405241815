//! How much a failure that conditions brought about is like the one that was reported. Enough delay breaks any test.

use std::sync::LazyLock;

use autofl::text::pattern;
use regex::Regex;

use crate::proof::case::Reported;
use crate::proof::run::Failure;
use crate::proof::subject::without_addresses;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Likeness {
    None,
    /// The same exception, from the same line.
    Place,
    /// And the same words, but for their numbers.
    Words,
    Whole,
}

/// Lines count only if the code is as it was when it was reported.
pub fn of(failure: &Failure, reported: &Reported, has_same_lines: bool) -> Likeness {
    let Failure::Threw { exception, cause, message, frames } = failure else {
        return if reported.exceptions.is_empty() { Likeness::Words } else { Likeness::None };
    };
    let class_of = |frame: &str| frame.split([':', '$']).next().map(str::to_owned);
    let is_on_trace = |own: &String| {
        frames.iter().any(|frame| if has_same_lines { frame == own } else { class_of(frame) == class_of(own) })
    };
    if !reported.may_be(exception, cause) || !frames.is_empty() && !reported.frame.iter().all(is_on_trace) {
        return Likeness::None;
    }
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"-?\d+(?:[.,]\d+)*"));
    let [now, then] = [message, &reported.message].map(|it| without_addresses(it.trim()));
    // The agent cuts a long message, and a log may.
    let is_alike = |now: &str, then: &str| {
        let length = now.chars().count().min(then.chars().count()).saturating_sub(1);
        now == then || length > 200 && now.chars().take(length).eq(then.chars().take(length))
    };
    if then.is_empty() || is_alike(&now, &then) {
        Likeness::Whole
    } else if is_alike(&NUMBER.replace_all(&now, "0"), &NUMBER.replace_all(&then, "0")) {
        Likeness::Words
    } else {
        Likeness::Place
    }
}
