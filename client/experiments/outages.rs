//! Failures that show something missing outside the repository. That takes no experiment to tell.

use anyhow::Result;
use autofl::v1::{Failure, ProofVerdict};

use super::verdicts::{Proven, Verdicts};
use crate::builds::outages;
use crate::daemon::Session;
use crate::proof::Outage;

const MOST_HUNKS_READ: usize = 2000;

/// With whether the change's own lines name the host or the port.
pub fn of_failure(failure: &Failure, session: &Session) -> Option<(Outage, bool)> {
    let text = format!("{}\n{}", failure.root_message, failure.message);
    // A test of such a message quotes it.
    let is_assertion = ["Assertion", "Comparison"].iter().any(|it| failure.root_cause.contains(it));
    outages::find(&text, "").filter(|_| !is_assertion)?;
    let mut added = String::new();
    for hunk in session.inputs.change.hunks.iter().take(MOST_HUNKS_READ) {
        let file = autofl::text::decode(&std::fs::read(session.workspace.root().join(&hunk.path)).unwrap_or_default());
        added.extend(file.split_inclusive('\n').skip(hunk.lines.start as usize).take(hunk.lines.len()));
    }
    outages::find(&text, &added)
}

/// `is_cleared` says whether it has passed here, or failed at the base too.
pub fn write(outage: &Outage, is_cleared: bool, proven: &mut Proven) {
    proven.proof.set_verdict(ProofVerdict::Infrastructure);
    proven.proof.yours = (is_cleared || !outage.may_be_the_change).then_some(false);
    let start = if proven.proof.yours.is_some() { "Not your change" } else { "Likely not your change" };
    proven.summary = format!("{start}: {}. Run the build again, or mend the machine.", outage.what);
    proven.notes.insert(0, outage.line.clone());
}

/// The verdicts of a job without `--prove`. It has none unless they cover every failure.
pub async fn by_reading(session: &Session) -> Result<Verdicts> {
    let mut all = Vec::<(Outage, Proven)>::new();
    for failure in session.failures().await? {
        let Some((outage, false)) = of_failure(&failure, session) else { return Ok(Verdicts::default()) };
        let at = all.iter().position(|(known, _)| known.what == outage.what).unwrap_or(all.len());
        if at == all.len() {
            let mut proven = Proven::default();
            write(&outage, false, &mut proven);
            all.push((outage, proven));
        }
        all[at].1.proof.failures.push(failure.index);
    }
    Ok(Verdicts { all: all.into_iter().map(|(_, proven)| proven).collect(), ..Verdicts::default() })
}
