//! A trial in a JVM of our own, on the output of an earlier build.

use anyhow::Result;

use super::observation::Observation;
use super::state::{Files, Trials, layer_of};
use super::testers::Batch;
use crate::conditions::effect_of;
use crate::proof::{Check, Experiment, Fidelity, Kind, Nature, Trouble};

impl Trials {
    /// No build tool can order tests or swap a jar, so a JVM of ours does that on the build's output.
    pub(super) async fn after_a_build(
        &mut self,
        experiment: &Experiment,
        files: &Files,
    ) -> Result<(Observation, Fidelity)> {
        let in_jvm = Experiment { fidelity: Fidelity::NewJvm, ..experiment.clone() };
        if self.outputs_of(experiment).next().is_none() {
            let built = self.by_build(&Experiment { conditions: Vec::new(), ..experiment.clone() }, files).await?;
            if built.run.trouble.is_some() {
                return Ok((built, Fidelity::Build));
            }
        }
        let mut unfit = Observation::default();
        unfit.run.trouble = Some(Trouble::Broke("these tests cannot be run in a JVM apart from the build".into()));
        Ok(self.without_build(&in_jvm, files).await?.unwrap_or((unfit, Fidelity::Build)))
    }

    /// `None` if it takes the real build.
    pub(super) async fn without_build(
        &mut self,
        experiment: &Experiment,
        files: &Files,
    ) -> Result<Option<(Observation, Fidelity)>> {
        let Experiment { edits, conditions, check, fidelity } = experiment;
        let can_compile = self.lowest_fidelity(edits) == Fidelity::Warm;
        let tests = match check {
            _ if *fidelity == Fidelity::Build => return Ok(None),
            Check::Tests(tests) | Check::TestsWithin { tests, .. } => &tests[..],
            Check::Step(step) if step.nature == Nature::Compile && can_compile => &[],
            _ => return Ok(None),
        };
        let is_warm =
            can_compile && *fidelity == Fidelity::Warm && conditions.iter().all(|it| it.kind.suits_a_warm_jvm());
        let built = self.outputs_of(experiment).find(|it| !is_warm && !tests.is_empty() && it.by_jvm(tests).is_some());
        let Some(output) = built.clone().or(self.unedited.clone().filter(|_| can_compile)) else { return Ok(None) };
        let Some(groups) = output.by_jvm(tests) else { return Ok(None) };
        if !is_warm {
            self.testers.end_all();
        }
        self.copy.set(&[&self.snapshot.files, &output.files, &layer_of(files)])?;

        let (mut seen, fidelity) = (Observation::default(), if is_warm { Fidelity::Warm } else { Fidelity::NewJvm });
        let (mut compiler, effect) =
            (self.compiler.as_mut().filter(|_| built.is_none()), effect_of(conditions, is_warm));
        if let Some(warm) = &mut compiler {
            match warm.update(&mut self.copy, files, &effect, &self.real.workspace).await {
                Ok(errors) if errors.is_empty() => {}
                Ok(errors) => {
                    seen.run.trouble = Some(Trouble::DoesNotCompile(errors));
                    return Ok(Some((seen, fidelity)));
                }
                Err(trouble) => {
                    self.record.append(format!("Left to the real build: {trouble:#}\n").as_bytes());
                    return Ok(None);
                }
            }
        }
        for (place, tests) in groups {
            let (jvm, classes) = (&output.jvms[place], compiler.as_ref().map(|compiler| &compiler.classes));
            let class_path = effect.class_path(classes.map_or(&jvm.class_path, |classes| &classes.class_paths[place]));
            let (own, libraries) =
                class_path.into_iter().partition(|it| is_warm && classes.is_some_and(|all| all.is_own(it)));
            let unknown = (self.limits.one_test * (tests.len() + effect.earlier.len()) as u32).min(self.limits.whole);
            let is_as_quick = effect.earlier.is_empty() && conditions.iter().all(|it| it.kind != Kind::Delay);
            let limit = match check {
                Check::TestsWithin { time, .. } => *time,
                _ => self.patience.limit_for(&tests).filter(|_| is_as_quick).unwrap_or(unknown),
            };
            let (reloaded, sources) = (is_warm.then_some((place, own)), &self.real.sources);
            let batch = Batch { jvm, libraries, reloaded, tests: &tests, effect: &effect, sources, limit };
            let mut tested = self.testers.run(batch).await?;
            tested.recording.ran.iter_mut().for_each(|ran| ran.jvm = place);
            tested.recording.add_to(&mut seen.run);
            seen.run.trouble = seen.run.trouble.or(tested.trouble);
            seen.printed += &tested.printed;
        }
        if edits.is_empty() && conditions.is_empty() && !is_warm && !tests.is_empty() {
            let written = self.copy.written_since().into_iter().filter(|(_, metadata)| metadata.is_file());
            self.written_by_tests.extend(written.map(|(path, _)| path));
        }
        Ok(Some((seen, fidelity)))
    }
}
