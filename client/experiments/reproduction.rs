//! The commands that make a test fail every time, and what the last of them does.

use anyhow::{Result, bail};
use autofl::secrets::has_secret;

use super::bench::Bench;
use super::options::Options;
use crate::builds::{Purpose, reports};
use crate::conditions::{effect_of, written};
use crate::daemon::Workspace;
use crate::proof::{Check, Condition, Experiment, Failure, Fidelity, Kind, Outcome, Test};
use crate::terminal::shell_words;
use crate::trials::{Setup, Trials};

/// The plainest first, each with the experiment that it is. One that would show a secret has no text.
pub fn commands(
    trials: &Trials,
    options: &Options,
    test: &Test,
    conditions: &[Condition],
) -> Vec<(Option<String>, Experiment)> {
    let (real, prefix) = (&trials.real, effect_of(conditions, false).shell_prefix());
    let plain = prefix.and_then(|prefix| real.build.plain_command(test, &prefix, &real.sources, &real.settings));
    let plain = plain.map(|line| (Some(line.clone()), Experiment::of(Check::Shell(line), Fidelity::Build)));

    let mut words = vec!["autofl-client".into(), "reproduce".into(), test.to_string()];
    for condition in conditions {
        words.extend(match condition.kind {
            Kind::After => ["--after".into(), condition.value.clone()],
            _ => ["--under".into(), written(condition)],
        });
    }
    words.extend(options.build_args.iter().map(|it| format!("--build-arg={it}")));
    words.extend(options.test_command.iter().map(|it| format!("--test-command={it}")));
    let is_secret =
        |it: &Condition| has_secret(&format!("{}={}", it.name, it.value)) && it.value != crate::proof::UNSET;
    let is_shown = !conditions.iter().any(is_secret) && !options.build_args.iter().any(|it| has_secret(it));
    let all = plain.into_iter().chain([(shell_words(&words), experiment(test, conditions))]);
    all.map(|(line, experiment)| (line.filter(|_| is_shown), experiment)).collect()
}

fn experiment(test: &Test, conditions: &[Condition]) -> Experiment {
    Experiment::new(&[], std::slice::from_ref(test), Fidelity::Build).under(conditions)
}

/// `None` if it passes.
pub async fn reproduce(
    bench: &Bench<'_>,
    workspace: &Workspace,
    test: &Test,
    conditions: &[Condition],
) -> Result<Option<Failure>> {
    let build = bench.build_of(workspace, &[], [&*test.class]).await?;
    let (reports, limits) = (reports::of_user(workspace.root())?, bench.options.limits(None));
    let setup = Setup { reports, ..bench.setup(workspace, build, Purpose::Proof, limits) };
    let mut trials = Trials::new(bench.snapshot()?, setup).await?;
    loop {
        let run = trials.run(&experiment(test, conditions)).await?.run;
        let own =
            Vec::from_iter(run.ran.iter().filter(|ran| test.covers(&ran.test) && ran.outcome != Outcome::Skipped));
        if !own.is_empty() {
            return Ok(own.iter().find_map(|ran| ran.failure()).cloned());
        }
        if !trials.build_further(crate::proof::Lack::Tests) && !trials.build_further(crate::proof::Lack::Artifacts) {
            bail!("{test} did not run: {}", run.trouble.map_or("check its name".into(), |it| it.to_string()));
        }
    }
}
