//! The report as one page that needs no other file and runs no script.

use std::path::Path;

use anyhow::Result;
use autofl::text::count;
use autofl::v1::SourceLine;
use minijinja::{Value, context};

use super::suspect::common_indent;
use super::{Detailed, Failure, Group, Proof, Ranked, Report, RunSummary, Suspect};
use crate::investigation::Call;
use crate::templates;
use crate::terminal::{excerpt, plain};

pub const DETAILED: Detailed = Detailed { suspects: 50, failures: 20 };

pub fn render(report: &Report) -> Result<String> {
    let commentary = report.commentary().map(|(heading, text)| context! { heading, text => plain(text) });
    let page = context! {
        style => Value::from_safe_string(include_str!("page.css").into()),
        headline => report.headline(),
        answer => report.answer(),
        advice => report.advice.as_deref(),
        basis => plain(&format!("{} {}", report.basis(), report.change.summary)),
        suspects_heading => report.suspects_heading(),
        groups_heading => report.groups_heading(),
        flaky => report.flaky_names(),
        commentary => commentary.collect::<Vec<_>>(),
        proofs => list(&report.proofs, proof),
        undo_command => report.undo_command().as_deref().map(plain),
        warnings => texts(&report.warnings),
        failures => list(&report.failures, failure),
        suspects => list(report.listed_suspects(), |one| suspect(report, one)),
        groups => list(report.shown_groups(), |one| group(report, one)),
        runs => list(&report.runs, |one| run(report, one)),
    };
    // The name's extension turns on HTML escaping.
    Ok(templates::engine().render_named_str("page.html", include_str!("page.html"), page)? + "\n")
}

fn list<T>(items: &[T], view: impl Fn(&T) -> Value) -> Vec<Value> {
    items.iter().map(view).collect()
}

fn texts(items: &[String]) -> Vec<Value> {
    list(items, |text| plain(text).into())
}

fn proof(proof: &Proof) -> Value {
    let (summary, diff) = (plain(&proof.summary), proof.diff.as_deref().map(plain));
    context! { heading => proof.heading(), summary, diff, reproduce => proof.reproduce.as_deref().map(plain), remarks => texts(&proof.remarks()) }
}

fn failure(failure: &Failure) -> Value {
    context! {
        title => plain(&failure.title()),
        summary => failure.summary(),
        source => plain(&failure.test_source),
        trace => plain(&failure.trace),
    }
}

fn suspect(report: &Report, suspect: &Suspect) -> Value {
    let best = report.suspects.first().map_or(0.0, |first| first.score);
    let indent = common_indent(&suspect.source);
    let lines = suspect.source.iter().map(|line| {
        context! {
            number => line.number,
            spans => spans(line, indent),
            heat => format!("{:.2}", line.suspicion),
            run => line.run_by_failing,
            focus => suspect.focus_lines.contains(&line.number),
        }
    });
    context! {
            signature => plain(&suspect.title()),
    place => plain(&suspect.place(Path::new(""))),
    origin => suspect.origin(),
    diff => suspect.diff.as_deref().map(plain),
            score => report.score_of(suspect),
            bar => if best > 0.0 { (100.0 * suspect.score / best).round() as u32 } else { 0 },
            changed => suspect.changed,
            reasons => texts(&suspect.reasons),
            lines => lines.collect::<Vec<_>>(),
        }
}

/// The whole line from its indentation on, in pieces. Plain code has no class.
fn spans(line: &SourceLine, indent: usize) -> Vec<Value> {
    let (mut pieces, mut at) = (Vec::new(), indent);
    let ends = line.spans.iter().flat_map(|span| [("", span.start as usize), (&*span.kind, span.end as usize)]);
    for (class, end) in ends.chain([("", line.text.len())]) {
        let text = line.text.get(at..end).filter(|text| !text.is_empty());
        pieces.extend(text.map(|text| context! { class, text => plain(&text.replace('\t', "    ")) }));
        at = at.max(end);
    }
    pieces
}

fn group(report: &Report, group: &Group) -> Value {
    let member = |one: &Ranked| context! { signature => plain(&one.method.signature), place => plain(&one.place(Path::new(""))) };
    context! { members => plain(&report.members_of(group)), suspects => list(&group.ranking, member) }
}

fn run(report: &Report, run: &RunSummary) -> Value {
    let shown = run.failures.iter().filter_map(|&index| report.failures.get(index as usize));
    context! {
        failures => texts(&shown.map(Failure::title).collect::<Vec<_>>()),
        size => format!("{}, {} tokens", count(run.calls.len(), "call"), run.usage.total()),
        calls => list(&run.calls, call),
        explanation => plain(&run.explanation),
        named => texts(&run.named),
        unresolved => texts(&run.unresolved),
        error => run.error.as_deref().map(plain),
    }
}

fn call(call: &Call) -> Value {
    let show = |value: &serde_json::Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let arguments = match call.arguments.as_object() {
        Some(named) => named.values().map(show).collect::<Vec<_>>().join(", "),
        None => show(&call.arguments),
    };
    context! {
        name => excerpt(&call.name, 80),
        arguments => excerpt(&arguments, 300),
        remark => plain(&call.remark),
        read => texts(&call.read),
        failed => call.is_error,
    }
}
