//! Finds the real cause where a library has put it aside, or where a failure only repeats another.

use rustc_hash::FxHashMap;

use crate::frameworks::failures::{Echo, bundles_failures, echo, is_mocked, is_timeout, stopped_a_test};
use crate::frameworks::spring;
use crate::index::Snapshot;
use crate::session::{Failure, Frame, Thrown};

/// Makes a suppressed exception the cause, if the failure is about it.
pub fn promote(thrown: &mut Vec<Thrown>, suppressed: &mut Vec<Vec<Thrown>>) {
    let is_about = |wrapper: &Thrown, chain: &Vec<Thrown>| {
        let exception = &chain[0].exception;
        bundles_failures(&wrapper.exception)
            || !exception.is_empty() && wrapper.message.contains(&format!("({exception}"))
            || stopped_a_test(&wrapper.exception, &wrapper.message) && exception.contains("Interrupted")
    };
    // RxJava gives its bundle a cause that only sums it up.
    let depth = thrown.iter().position(|it| bundles_failures(&it.exception)).unwrap_or(thrown.len() - 1);
    if let Some(at) = suppressed.iter().position(|chain| is_about(&thrown[depth], chain)) {
        thrown.splice(depth + 1.., suppressed.remove(at));
    }
}

/// Takes out the frames of a mock's method.
pub fn unmock(snapshot: &Snapshot, failure: &mut Failure) {
    let is_main = |frame: &Frame| frame.file.is_some_and(|file| !snapshot.file(file).is_test());
    for thrown in failure.thrown.iter_mut().chain(&mut failure.suppressed) {
        if thrown.frames.first().is_some_and(|top| is_main(top) && is_mocked(&top.method, &thrown.message)) {
            thrown.frames.remove(0);
        }
    }
    let is_mock = |frame: &Frame| failure.thrown.iter().any(|thrown| is_mocked(&frame.method, &thrown.message));
    failure.named.retain(|frame| is_main(frame) && !is_mock(frame));
}

/// Whether the failure itself says nothing of main code, so that another thread's crash may be its cause.
pub fn awaits_another_thread(snapshot: &Snapshot, failure: &Failure, is_uncaught: bool) -> bool {
    let has_main = failure.frames().any(|frame| frame.file.is_some_and(|file| !snapshot.file(file).is_test()));
    let has_waited = failure.thrown.iter().any(|it| is_timeout(&it.exception, &it.message));
    if has_main { has_waited && is_uncaught } else { has_waited || is_uncaught }
}

/// Gives each failure that only repeats an earlier one that one's cause.
pub fn join_echoes(failures: &mut [Failure]) {
    let (mut contexts, mut initializers) = (Vec::new(), FxHashMap::default());
    for (at, failure) in failures.iter().enumerate().filter(|(_, failure)| echo_of(failure).is_none()) {
        contexts.extend(spring::is_dump(&failure.outermost().message).then_some(at));
        for frame in failure.frames().filter(|frame| frame.is_initializing) {
            initializers.entry(frame.class.clone()).or_insert(at);
        }
    }
    for at in 0..failures.len() {
        let failure = &failures[at];
        let Some((depth, echo)) = echo_of(failure) else { continue };
        let likeness = |&&other: &&usize| {
            let (a, b) = (&failure.outermost().message, &failures[other].outermost().message);
            (spring::configuration_in(a) == spring::configuration_in(b), failures[other].class == failure.class)
        };
        let first = match echo {
            Echo::Context => contexts
                .iter()
                .take(1000)
                .rev()
                .max_by_key(likeness)
                .filter(|it| contexts.len() == 1 || likeness(it) > (false, false)),
            Echo::Initializer(class) => initializers.get(class),
        };
        if let Some(&first) = first {
            let causes = &failures[first].thrown;
            let causes = causes[usize::from(causes.len() > 1)..].to_vec();
            failures[at].thrown.splice(depth + 1.., causes);
            failures[at].echo_of = Some(first);
        }
    }
}

/// With the place of the exception that says so.
fn echo_of(failure: &Failure) -> Option<(usize, Echo<'_>)> {
    failure.thrown.iter().enumerate().find_map(|(depth, it)| Some((depth, echo(&it.exception, &it.message)?)))
}
