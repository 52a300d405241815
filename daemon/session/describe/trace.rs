//! A trace with only the repository's frames, and with recursion folded.

use autofl::text::first_chars;

use crate::frameworks::spring;
use crate::index::Snapshot;
use crate::session::{Failure, Frame, Thrown};

/// A run of frames that is repeated more often than this is folded.
const MOST_REPEATS: usize = 5;
const LONGEST_CYCLE: usize = 100;
const MOST_LINES_EACH: usize = 60;
const MOST_MESSAGE_CHARS: usize = 2_000;
/// Of the suppressed exceptions, and of the logged ones.
const MOST_OTHERS: usize = 4;

pub fn folded_trace(snapshot: &Snapshot, failure: &Failure) -> String {
    let mut lines = describe(snapshot, "", failure.outermost(), None);
    lines
        .extend(failure.thrown.windows(2).flat_map(|pair| describe(snapshot, "Caused by: ", &pair[1], Some(&pair[0]))));
    for (label, others) in [("Suppressed: ", &failure.suppressed), ("Printed during the test: ", &failure.logged)] {
        lines.extend(others.iter().take(MOST_OTHERS).flat_map(|thrown| describe(snapshot, label, thrown, None)));
    }
    lines.join("\n")
}

fn describe(snapshot: &Snapshot, label: &str, thrown: &Thrown, enclosing: Option<&Thrown>) -> Vec<String> {
    let most_chars = if spring::is_dump(&thrown.message) { spring::DUMP_OPENING.len() } else { MOST_MESSAGE_CHARS };
    let message = first_chars(&thrown.message, most_chars);
    let cut = if message.len() < thrown.message.len() { " …" } else { "" };
    let separator = if message.is_empty() || thrown.exception.is_empty() { "" } else { ": " };
    let mut lines = vec![format!("{label}{}{separator}{message}{cut}", thrown.exception)];

    // As the JVM does, leave out the frames that the enclosing exception has already shown.
    let shown = enclosing.map_or(&[][..], |enclosing| &enclosing.frames);
    let shared = thrown.frames.iter().skip(1).rev().zip(shown.iter().rev()).take_while(|(a, b)| a == b).count();
    let frames: Vec<_> =
        thrown.frames[..thrown.frames.len() - shared].iter().filter_map(|frame| frame_line(snapshot, frame)).collect();
    lines.extend(fold(&frames));
    if lines.len() > MOST_LINES_EACH {
        let middle = MOST_LINES_EACH - 10..lines.len() - 10;
        let note = format!("  ... {} more frames", middle.len());
        lines.splice(middle, [note]);
    }
    lines
}

fn frame_line(snapshot: &Snapshot, frame: &Frame) -> Option<String> {
    let file = snapshot.file(frame.file?).name();
    let line = if frame.line == 0 { String::new() } else { format!(":{}", frame.line) };
    Some(format!("  at {}.{}({file}{line})", frame.class, frame.method))
}

fn fold(mut frames: &[String]) -> Vec<String> {
    let mut lines = Vec::new();
    while let [first, rest @ ..] = frames {
        let repeats = |length: usize| frames.chunks_exact(length).take_while(|run| *run == &frames[..length]).count();
        let Some(length) = (1..=LONGEST_CYCLE).find(|&length| repeats(length) > MOST_REPEATS) else {
            lines.push(first.clone());
            frames = rest;
            continue;
        };
        let times = repeats(length);
        let what = if length == 1 { "the frame above is".into() } else { format!("the {length} frames above are") };
        lines.extend(frames[..length].iter().cloned().chain([format!("  ... {what} repeated {times} times")]));
        frames = &frames[length * times..];
    }
    lines
}
