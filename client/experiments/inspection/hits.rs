//! The hits of one place, in few lines.

use crate::experiments::values::{self, Fact};
use crate::proof::{Event, EventKind};

/// Of the first, and of the last, which are nearest to the failure.
const LINES_AT_EACH_END: usize = 6;

/// Each call with its return, if it had one.
fn calls(events: &[Event]) -> Vec<(&Event, Option<&Event>)> {
    let (mut calls, mut open) = (Vec::<(_, Option<_>)>::new(), Vec::<usize>::new());
    for event in events {
        match event.kind {
            EventKind::Return => open.pop().into_iter().for_each(|at| calls[at].1 = Some(event)),
            EventKind::Call | EventKind::Line => {
                open.push(calls.len());
                calls.push((event, None));
            }
            EventKind::Write => {}
        }
    }
    calls
}

fn result_of(end: &Event) -> Option<String> {
    end.values.first().map(|(_, value)| values::shown(&end.member, value))
}

pub fn results(events: &[Event]) -> Vec<Fact> {
    let fact =
        |(call, end): (&Event, Option<&Event>)| Some((values::call(&call.member, &call.values), result_of(end?)?));
    calls(events).into_iter().filter_map(fact).collect()
}

pub fn folded(events: &[Event]) -> String {
    let line = |(hit, end): (&Event, Option<&Event>)| match (hit.kind, end) {
        (EventKind::Line, _) => values::listed(hit),
        (_, None) => format!("{}({}) threw", hit.member, values::listed(hit)),
        (_, Some(end)) => {
            let result = result_of(end).map_or(String::new(), |it| it + " ");
            format!("{}({}) returned {result}at line {}", hit.member, values::listed(hit), end.line)
        }
    };
    let all = Vec::from_iter(calls(events).into_iter().map(line));
    let mut lines = Vec::from_iter(all.chunk_by(|a, b| a == b).map(|same| match same.len() {
        1 => same[0].clone(),
        times => format!("{} ({times} times)", same[0]),
    }));
    if let left_out @ 2.. = lines.len().saturating_sub(2 * LINES_AT_EACH_END) {
        lines.splice(LINES_AT_EACH_END..LINES_AT_EACH_END + left_out, [format!("… {left_out} more")]);
    }
    if lines.is_empty() { "The test never got there.".into() } else { lines.join("\n") }
}
