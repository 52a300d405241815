//! For a test that passes alone: which earlier test makes it fail.

use anyhow::Result;

use super::case::Oracle;
use super::experiment::{Check, Experiment, Fidelity, Test, top_level};
use super::finding::{Note, Verdict};
use super::minimal::{Question, minimal_if_all_hold};
use super::pairs::{self, Pair};
use super::study::Study;
use super::subject::Seen;

/// Runs it after the classes that the reports have before it. Gives the tests that it then fails after.
pub async fn replay<O: Oracle>(study: &mut Study<'_, O>) -> Result<Vec<Test>> {
    study.oracle.announce("It passes alone; replaying the reported order");
    let test = study.subject.test.clone();
    let classes = [study.oracle.reported_before(&test), vec![Test::class(top_level(&test.class))]].concat();
    let mut run = study.run(&Experiment::new(&[], &classes, study.faithful)).await?;
    // The reported run may have had only some of their methods, or another order of them.
    let methods = study.oracle.reported_methods_before(&test);
    if !study.subject.judge(&run).is_failure() && !methods.is_empty() && methods != run.before(&test) {
        run = study.run(&Experiment::new(&[], &[methods, vec![test.clone()]].concat(), study.faithful)).await?;
    }
    let earlier = run.before(&test);
    if !study.subject.judge(&run).is_failure() {
        return Ok(Vec::new());
    }
    study.finding.unchanged.fails += u32::from(earlier.is_empty());
    Ok(earlier)
}

/// `earlier` are the tests that it has been seen to fail after, if any.
pub async fn examine<O: Oracle>(study: &mut Study<'_, O>, mut earlier: Vec<Test>) -> Result<Verdict> {
    let test = study.subject.test.clone();
    let whole_module = Experiment::of(Check::ModuleOf(test.clone()), Fidelity::Build);
    // The reports may be incomplete, or their times may have been lost in copying.
    if earlier.is_empty() {
        study.oracle.announce("Running its whole module");
        let run = study.run(&whole_module).await?;
        earlier = run.before(&test);
        match study.subject.judge(&run) {
            Seen::Passed => return Ok(Verdict::Passes),
            Seen::NotRun(why) => {
                study.finding.note(Note::NotRun(why));
                return Ok(Verdict::Unknown);
            }
            _ if earlier.is_empty() => return Ok(by_chance(study)),
            _ => {}
        }
    }

    let mut after = After { study, earlier: &earlier };
    let Some(needed) = minimal_if_all_hold(earlier.len(), &mut after).await? else {
        return unnarrowed(study, &whole_module).await;
    };
    let (control, treatment) = (after.experiment(&needed), study.alone(&[], study.faithful));
    let subjects = [study.subject.clone()];
    let arms = pairs::compare(study, &Pair { control, treatment, expected: Seen::Passed }, &subjects).await?[0];
    Ok(match arms {
        _ if !arms.is_refuted => {
            study.finding.notes.retain(|note| *note != Note::NeverAlone);
            Verdict::Order(needed.into_iter().map(|at| earlier[at].clone()).collect())
        }
        _ if arms.treatment.fails > 0 => Verdict::Flaky,
        _ if arms.control.passes > 0 => by_chance(study),
        _ => Verdict::Unknown,
    })
}

/// It failed among other tests, and passed after the same ones when they were chosen by name.
async fn unnarrowed<O: Oracle>(study: &mut Study<'_, O>, whole_module: &Experiment) -> Result<Verdict> {
    let run = study.run(whole_module).await?;
    match study.subject.judge(&run) {
        Seen::Passed => return Ok(by_chance(study)),
        Seen::NotRun(why) => study.finding.note(Note::NotRun(why)),
        _ => study.finding.note(Note::FailsOnlyInItsModule),
    }
    Ok(Verdict::Unknown)
}

/// It has failed once where it has also passed.
fn by_chance<O: Oracle>(study: &mut Study<'_, O>) -> Verdict {
    study.finding.unchanged.fails += 1;
    Verdict::Flaky
}

/// Does it fail after these of the earlier tests?
struct After<'s, 'a, O> {
    study: &'s mut Study<'a, O>,
    earlier: &'s [Test],
}

impl<O: Oracle> After<'_, '_, O> {
    fn experiment(&self, set: &[usize]) -> Experiment {
        let tests: Vec<_> =
            set.iter().map(|&at| &self.earlier[at]).chain([&self.study.subject.test]).cloned().collect();
        Experiment::new(&[], &tests, self.study.faithful)
    }
}

impl<O: Oracle> Question for After<'_, '_, O> {
    async fn holds(&mut self, set: &[usize]) -> Result<bool> {
        let run = self.study.run(&self.experiment(set)).await?;
        Ok(self.study.subject.judge(&run).is_failure())
    }
}
