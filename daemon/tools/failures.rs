//! Any one failure, with its trace and its test's whole source.

use autofl::text::first_chars;

use super::reply::quoted;
use super::{Outcome, Reply, Scope, reading};
use crate::session::{Failure, Session, describe};

const MOST_LISTED: usize = 40;
const LONGEST_MESSAGE: usize = 160;

pub fn show(scope: Scope, session: &Session, written: &str) -> Outcome {
    let mut reply = Reply::default();
    let found = meant(session, written);
    let Some(&first) = found.first() else {
        reply = Reply::error(format!("No failure is called {}. These failed:", quoted(written)));
        list(session, &Vec::from_iter(0..session.failures.len()), &mut reply);
        return Ok(reply);
    };
    let failure = &session.failures[first];
    reply.line(format!("Failure {}: {}", first + 1, title(failure)));
    reply.line(describe::folded_trace(scope.snapshot, failure));
    if !failure.output.is_empty() {
        reply.line(format!("The end of what it printed:\n{}", failure.output.trim_end()));
    }
    if let Some(test) = failure.test {
        reply.line("Its source:");
        reading::write_member(scope, scope.snapshot.member(test), None, &mut reply)?;
    }
    if found.len() > 1 {
        reply.line("The name fits these too. Ask for one by its number:");
        list(session, &found[1..], &mut reply);
    }
    Ok(reply)
}

/// By its number from 1, by its test's name, or else by any part of its title.
fn meant(session: &Session, written: &str) -> Vec<usize> {
    let (all, written) = (0..session.failures.len(), written.trim().trim_matches('`'));
    if let Ok(number) = written.trim_start_matches('#').parse::<usize>() {
        return all.filter(|at| at + 1 == number).collect();
    }
    let plain = |text: &str| format!(".{}", text.replace("::", ".").replace(['#', '$'], "."));
    let wanted = plain(written.split('(').next().unwrap_or(written).trim());
    let named = Vec::from_iter(all.clone().filter(|&at| plain(&name(&session.failures[at])).ends_with(&wanted)));
    let holds = |&at: &usize| plain(&title(&session.failures[at])).contains(&wanted[1..]);
    if named.is_empty() { all.filter(holds).collect() } else { named }
}

fn name(failure: &Failure) -> String {
    Vec::from_iter(failure.class.as_deref().into_iter().chain(failure.method.as_deref())).join(".")
}

fn title(failure: &Failure) -> String {
    match (name(failure), first_chars(&failure.reported_as, LONGEST_MESSAGE)) {
        (name, _) if name.is_empty() => "a stack trace".into(),
        (name, "") => name,
        (name, reported) => format!("{name}, reported as {reported}"),
    }
}

fn list(session: &Session, places: &[usize], reply: &mut Reply) {
    for &at in places.iter().take(MOST_LISTED) {
        let (failure, cause) = (&session.failures[at], session.failures[at].root_cause());
        let message = first_chars(cause.message.trim().lines().next().unwrap_or_default(), LONGEST_MESSAGE);
        reply.line(format!("{}. {}  {}: {message}", at + 1, title(failure), cause.exception));
    }
    reply.left_out(places.len(), MOST_LISTED);
}
