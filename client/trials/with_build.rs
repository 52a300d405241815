//! A trial in the real build, and the output that later trials start from.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use autofl::folders::is_build_output;

use super::borrowed::Borrowed;
use super::compiler::Compiler;
use super::files::Layer;
use super::observation::Observation;
use super::output::Output;
use super::state::{Files, Trials, layer_of};
use crate::builds::Purpose;
use crate::conditions::effect_of;
use crate::proof::{Check, Edit, Experiment, Fidelity, Nature};

/// Besides the snapshot's own: those of the base, of the likeliest undo, and of one more.
const OUTPUTS_KEPT: usize = 3;

impl Trials {
    /// Starts builds from the user's own output of the modules that these files cannot reach.
    pub fn borrow_output(&mut self, files: &[String]) -> Result<()> {
        let Some(layout) = self.real.build.tool.layout().filter(|_| !files.is_empty()) else { return Ok(()) };
        let (modules, store) = (self.unaffected_by(files), self.snapshot.guard.subfolder()?.keep());
        let borrowed = Borrowed::take(&self.snapshot.original, &self.copy.root, modules, layout, &store)?;
        self.borrowed = Borrowed { spared_by: files.into(), ..borrowed };
        Ok(())
    }

    fn unaffected_by<'f>(&self, files: impl IntoIterator<Item = &'f String>) -> Vec<PathBuf> {
        let files: Vec<_> = files.into_iter().map(|file| self.copy.root.join(file)).collect();
        self.real.build.tool.modules_unaffected_by(&self.real.build.project, &files)
    }

    pub(super) fn forget_output(&mut self) {
        (self.unedited, self.recent, self.compiler, self.borrowed) = Default::default();
    }

    /// Stale output must not be in one arm only, so edits that reach a borrowed module end the loan.
    pub(super) async fn end_loan_if_reached(&mut self, files: &Files) -> Result<()> {
        if self.borrowed.modules.is_empty() {
            return Ok(());
        }
        let unaffected = self.unaffected_by(files.keys());
        if self.borrowed.modules.iter().any(|module| !unaffected.contains(module)) {
            self.forget_output();
            if let Some(check) = self.first_check.clone() {
                self.by_build(&Experiment::of(check, Fidelity::Build), &BTreeMap::new()).await?;
            }
        }
        Ok(())
    }

    /// The output that a build with these files edited need not make again.
    fn reusable(&self, files: &Files) -> Layer {
        let modules = BTreeSet::from_iter(self.unaffected_by(files.keys()));
        let Some(unedited) = self.unedited.as_ref().filter(|_| !files.is_empty()) else {
            return self.borrowed.files.clone();
        };
        let is_spared = |path: &Path| {
            let module = path.ancestors().find(|folder| !is_build_output(folder)).filter(|it| *it != path);
            module.is_some_and(|module| modules.contains(&self.copy.root.join(module)))
        };
        unedited.files.iter().filter(|(path, _)| is_spared(path)).map(|(path, it)| (path.clone(), it.clone())).collect()
    }

    pub(super) fn outputs_of(&self, wanted: &Experiment) -> impl Iterator<Item = Rc<Output>> {
        // Where a tool builds elsewhere, each build writes over the last.
        let unedited = self.unedited.iter().filter(|_| self.real.build.tool.builds_in_place());
        let fits = |it: &&Rc<Output>| {
            it.edits == wanted.edits && it.conditions.iter().all(|own| wanted.conditions.contains(own))
        };
        unedited.chain(self.recent.iter().rev()).filter(fits).cloned()
    }

    /// What the last plain build with these edits made.
    pub fn output_with(&self, edits: &[Edit]) -> Option<Rc<Output>> {
        self.outputs_of(&Experiment::new(edits, &[], Fidelity::Build)).next()
    }

    pub(super) async fn by_build(&mut self, experiment: &Experiment, files: &Files) -> Result<Observation> {
        let Experiment { conditions, check, .. } = experiment;
        self.testers.end_all();
        let (mut limits, mut earlier) = (self.limits, None);
        match check {
            Check::TestsWithin { time, .. } => (limits.whole, earlier) = (*time, self.outputs_of(experiment).next()),
            Check::TestsAndUsers { time, .. } => {
                limits.one_test = limits.one_test.min(self.patience.limit().max(*time))
            }
            Check::Tests(tests) if conditions.is_empty() => {
                limits.one_test = self.patience.limit_for(tests).unwrap_or(limits.one_test)
            }
            _ => {}
        }
        let reused = earlier.as_ref().map_or_else(|| self.reusable(files), |output| output.files.clone());
        self.copy.set(&[&self.snapshot.files, &reused, &layer_of(files)])?;
        let seen = self.real.run(check, &effect_of(conditions, false), limits, &self.log_for(check)).await?;
        if earlier.is_none() && !matches!(check, Check::Shell(_)) {
            self.keep_output(experiment, reused, &seen)?;
        }
        Ok(seen)
    }

    fn keep_output(&mut self, experiment: &Experiment, reused: Layer, seen: &Observation) -> Result<()> {
        let kept = if self.real.build.tool.builds_in_place() { OUTPUTS_KEPT - 1 } else { 0 };
        self.recent.drain(..self.recent.len().saturating_sub(kept));
        let is_compilation = matches!(&experiment.check, Check::Step(step) if step.nature == Nature::Compile);
        if seen.recording.jvms.is_empty() && !is_compilation {
            return Ok(());
        }
        let store = self.snapshot.guard.subfolder()?;
        let output = Rc::new(Output::take(&self.copy, store, &self.real.build, experiment, reused, seen)?);
        self.recent.push(output.clone());
        // A later build may take its classes from a cache, and so not show how they are compiled.
        let is_known = self.unedited.as_ref().is_some_and(|first| !first.jvms.is_empty() || output.jvms.is_empty());
        if !experiment.edits.is_empty() || !experiment.conditions.is_empty() || is_known {
            return Ok(());
        }
        (self.unedited, self.first_check) = (Some(output.clone()), Some(experiment.check.clone()));
        if let (Purpose::Proof, Some(layout)) = (self.real.settings.purpose, self.real.build.tool.layout()) {
            self.copy.set(&[&self.snapshot.files, &output.files])?;
            let (sources, log) = (&self.real.sources.files, self.logs.join("compiler.log"));
            self.compiler = Compiler::new(&self.snapshot, &output, &self.copy, layout, sources, log);
        }
        Ok(())
    }
}
