//! Runs each experiment in the quickest way that its fidelity allows.

use std::time::Instant;

use anyhow::Result;
use autofl::secrets::masked;
use autofl::text::{count, some_of};

use super::observation::Observation;
use super::state::Trials;
use crate::conditions::written;
use crate::proof::{Condition, Experiment, Failure, Fidelity, Kind, Outcome, Trouble};
use crate::terminal::excerpt;

impl Trials {
    pub async fn run(&mut self, experiment: &Experiment) -> Result<Observation> {
        let (start, files) = (Instant::now(), self.snapshot.edited(&experiment.edits));
        self.end_loan_if_reached(&files).await?;
        let (mut seen, fidelity) = match self.without_build(experiment, &files).await? {
            Some(seen) => seen,
            None if experiment.conditions.iter().any(|it| matches!(it.kind, Kind::After | Kind::Library)) => {
                self.after_a_build(experiment, &files).await?
            }
            None => (self.by_build(experiment, &files).await?, Fidelity::Build),
        };
        // A JVM that is killed at a limit cannot tell that its test hung.
        if matches!(seen.run.trouble, Some(Trouble::TimedOut(_))) {
            let died = seen.run.ran.iter_mut().filter(|ran| ran.failure() == Some(&Failure::Died));
            died.for_each(|ran| ran.outcome = Outcome::Failed(Failure::Hung));
        }
        seen.run.time = start.elapsed();
        if experiment.conditions.is_empty() {
            self.patience.learn(&seen.run, !experiment.edits.is_empty());
        }
        self.write_down(experiment, fidelity, &seen);
        Ok(seen)
    }

    fn write_down(&mut self, experiment: &Experiment, fidelity: Fidelity, seen: &Observation) {
        let (run, edits) = (&seen.run, &experiment.edits);
        let places = some_of(edits.iter().map(|edit| format!("{}:{}", edit.path, edit.named_lines().0)));
        let failed: Vec<_> =
            run.ran.iter().filter_map(|ran| Some(format!("{}: {}", ran.test, ran.failure()?))).collect();
        let named = |it: &Condition| format!(", {}", excerpt(&masked(&written(it)), 100));
        let under = String::from_iter(experiment.conditions.iter().take(4).map(named));
        let trouble = run.trouble.as_ref().map(Trouble::to_string).unwrap_or_default();
        let (ran, outcome) = (count(run.ran.len(), "test"), excerpt(&format!("{} {trouble}", some_of(&failed)), 600));
        let line = format!(
            "{fidelity:?}, {:.2?}, edits [{places}]{under}: {} of {ran} failed. {outcome}\n",
            run.time,
            failed.len()
        );
        self.record.append(line.as_bytes());
    }
}
