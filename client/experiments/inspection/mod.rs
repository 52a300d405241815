//! `inspect`: one run of the failing test, with the values that a method or a line has in it.

mod hits;

use anyhow::{Context, Result, bail, ensure};
use autofl::text::{count, some_of};
use autofl::v1::{CallToolResponse, Tool, Verdict};
use serde_json::Value;

use super::bench::{Bench, test_of};
use super::{tools, values};
use crate::daemon::Session;
use crate::proof::{Condition, Experiment, Fidelity, Kind, MOST_TESTS_AT_ONCE, Outcome, Run, Site, Test};

const NAME: &str = "inspect";
const DESCRIPTION: &str = "Runs the failing test, and gives the real values at each hit of a method (arguments and result) or \
    of a line (variables, before it runs).";
const MOST_NAMES: usize = 20;
const MOST_FAILURES_SHOWN: usize = 10;

#[derive(Clone, Copy)]
pub struct Inspector<'a> {
    pub session: &'a Session,
    pub bench: &'a Bench<'a>,
    /// Whether it runs the files as they are now, and not as they were when the job began.
    pub follows_edits: bool,
}

impl Inspector<'_> {
    pub fn tool() -> Tool {
        tools::define(NAME, DESCRIPTION, include_str!("tool.json"))
    }

    pub fn is_called(name: &str) -> bool {
        tools::is_called(name, NAME)
    }

    /// `failure` is the one whose test runs, unless the arguments name another.
    pub async fn inspect(self, arguments: &str, failure: u32) -> CallToolResponse {
        let answer = self.answer(arguments, failure).await.map_err(|cause| format!("{cause:#}"));
        tools::response(answer)
    }

    async fn answer(self, arguments: &str, failure: u32) -> Result<String> {
        let arguments: Value = serde_json::from_str(arguments).context("the arguments are not JSON")?;
        let text = |name: &str| match &arguments[name] {
            Value::Null => String::new(),
            other => other.as_str().map_or_else(|| other.to_string(), String::from),
        };
        let failure = text("failure").parse().map_or(failure as usize, |number: usize| number.saturating_sub(1));
        let failures = self.session.failures().await?;
        let test = failures.get(failure).and_then(test_of).context("that failure has no test to run")?;
        let condition = self.condition(text("place").trim(), &text("names")).await?;
        let run = self.run(std::slice::from_ref(&test), std::slice::from_ref(&condition)).await?;
        self.bench.facts.borrow_mut().extend(hits::results(&run.values));
        Ok(format!("{}\n{}", hits::folded(&run.values), outcomes(&run)?))
    }

    async fn condition(self, place: &str, names: &str) -> Result<Condition> {
        let workspace = &self.session.workspace;
        let Some((file, line)) = place.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)))
        else {
            let found = workspace.resolve(place).await?;
            let method = match (found.verdict(), &found.matches[..]) {
                (Verdict::Exact | Verdict::Likely, [first, ..]) => first,
                (_, []) => bail!("there is no method {place}; give Class.method, or File.java:LINE"),
                (_, all) => bail!("{place} may mean {}", some_of(all.iter().map(|it| &it.signature))),
            };
            let site = Site { path: method.path.clone(), lines: method.start_line..=method.end_line };
            return Ok(Condition { sites: vec![site], ..Condition::new(Kind::Values, "method", "") });
        };
        let mut files = workspace.sources().await?;
        files.retain(|it| std::path::Path::new(&it.path).ends_with(file));
        ensure!(files.len() == 1 && line > 0, "{place} is not a line of one source file; give more of its path");
        let names = Vec::from_iter(
            names.split(|it: char| !it.is_alphanumeric() && !"_$.".contains(it)).filter(|it| !it.is_empty()),
        );
        ensure!(names.len() <= MOST_NAMES, "give at most {MOST_NAMES} names");
        Ok(Condition {
            sites: vec![Site::line(&files[0].path, line)],
            ..Condition::new(Kind::Values, "line", names.join(","))
        })
    }

    /// Runs all the failing tests, and says how they end.
    pub async fn rerun(self) -> Result<String> {
        let mut tests = Vec::from_iter(self.session.failures().await?.iter().filter_map(test_of));
        tests.sort();
        tests.dedup();
        ensure!((1..=MOST_TESTS_AT_ONCE).contains(&tests.len()), "it takes 1 to {MOST_TESTS_AT_ONCE} failing tests");
        outcomes(&self.run(&tests, &[]).await?)
    }

    async fn run(self, tests: &[Test], conditions: &[Condition]) -> Result<Run> {
        let mut kept = self.bench.kept.lock().await;
        let trials = match &mut *kept {
            Some(trials) => trials,
            None => kept.insert(self.bench.trials(self.session, &self.session.failures().await?, Vec::new()).await?),
        };
        if trials.output_with(&[]).is_none() {
            trials.run(&Experiment::new(&[], tests, Fidelity::Build)).await?;
        }
        let edits = if self.follows_edits { trials.snapshot.edits_since()? } else { Vec::new() };
        let run = trials.run(&Experiment::new(&edits, tests, Fidelity::Warm).under(conditions)).await?.run;
        // A library may have kept state from an earlier run.
        if edits.is_empty() && run.ran.iter().all(|ran| ran.failure().is_none()) {
            return Ok(trials.run(&Experiment::new(&edits, tests, Fidelity::NewJvm).under(conditions)).await?.run);
        }
        Ok(run)
    }
}

fn outcomes(run: &Run) -> Result<String> {
    let passed = run.ran.iter().filter(|ran| ran.outcome == Outcome::Passed).count();
    let line = |ran: &crate::proof::Ran| {
        Some(format!("{} fails: {}", ran.test, values::shown("", &ran.failure()?.to_string())))
    };
    let mut lines = Vec::from_iter(run.ran.iter().filter_map(line).take(MOST_FAILURES_SHOWN));
    lines.extend((passed > 0).then(|| format!("{} passed.", count(passed, "test"))));
    lines.extend(run.trouble.as_ref().map(ToString::to_string));
    ensure!(!run.ran.is_empty(), "no test ran: {}", lines.join("\n"));
    Ok(lines.join("\n"))
}
