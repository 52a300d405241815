//! Failures with no test. The step that failed is the check, and the search is that for a test.

use anyhow::Result;

use super::base::OldBuilds;
use super::case::{Case, Lack, Oracle};
use super::change;
use super::experiment::{Check, Experiment, Fidelity};
use super::finding::{Finding, Note, Verdict};
use super::run::Trouble;
use super::step::{Nature, Step};
use super::study::Study;
use super::subject::{Subject, Why};

/// Each step that failed, with the places of its failures. All compilations are one step.
pub fn by_step(case: &Case) -> Vec<(Step, Vec<u32>)> {
    let mut steps = Vec::<(Step, Vec<u32>)>::new();
    for (step, at) in case.failures.iter().zip(0..).filter_map(|(it, at)| Some((it.step.as_ref()?, at))) {
        match steps
            .iter_mut()
            .find(|(known, _)| known == step || known.nature == Nature::Compile && step.nature == known.nature)
        {
            Some((known, places)) => {
                known
                    .targets
                    .extend(Vec::from_iter(step.targets.iter().filter(|it| !known.targets.contains(it)).cloned()));
                places.push(at);
            }
            None => steps.push((step.clone(), vec![at])),
        }
    }
    steps
}

pub async fn prove(
    case: &Case,
    oracle: &mut impl Oracle,
    step: Step,
    failures: Vec<u32>,
    findings: &mut Vec<Finding>,
) -> Result<()> {
    oracle.announce(&format!("Building as far as the step that failed: {}", step.title()));
    let (mut builds, experiment) = (1, Experiment::of(Check::Step(step.clone()), Fidelity::Build));
    let mut old_builds = OldBuilds::default();
    // Any other step may start a server, which two builds cannot both do.
    let mut first = match step.nature {
        Nature::Compile => old_builds.run_beside_base(case, oracle, &experiment).await?,
        _ => oracle.run(&experiment).await?,
    };
    let outage = case.failures[failures[0] as usize].outage.as_ref().map(|it| it.what);
    let is_reproduced = |trouble: &Option<Trouble>| match trouble {
        Some(Trouble::DoesNotCompile(_)) => step.nature == Nature::Compile,
        Some(Trouble::Failed { step: name, outage: own, .. }) => *name == step.name && *own == outage,
        _ => false,
    };
    while !is_reproduced(&first.trouble)
        && (first.trouble.is_some() || !first.has_run_step)
        && oracle.build_further(Lack::Steps)
    {
        (builds, first) = (builds + 1, oracle.run(&experiment).await?);
    }

    let mut others = Vec::new();
    let mut study = Study::new(oracle, case, &first, Subject::of_step(step.clone(), failures, &first), &mut others);
    study.finding.trials = builds;
    let mut examined = Ok(());
    match &first.trouble {
        trouble if is_reproduced(trouble) => {
            study.finding.unchanged.fails = 1;
            examined = change::examine(&mut study, &mut old_builds).await;
        }
        Some(trouble) => study.finding.note(Note::NotRun(Why::Trouble(trouble.clone()))),
        None if first.has_run_step => (study.finding.verdict, study.finding.unchanged.passes) = (Verdict::Passes, 1),
        None => study.finding.note(Note::NotRun(Why::Absent)),
    }
    study.finding.note_end(&examined);
    findings.push(study.finding);
    examined
}

/// What was missing outside the repository decides, unless the change or another test has been shown to bring it about.
pub fn settle_outages(case: &Case, findings: &mut [Finding]) {
    for finding in findings {
        let outages = finding.failures.iter().map(|&at| case.failures[at as usize].outage.as_ref());
        let Some(outage) = outages.collect::<Option<Vec<_>>>().and_then(|all| all.first().copied()) else { continue };
        let is_explained = matches!(finding.verdict, Verdict::Change(_) | Verdict::Likely(..) | Verdict::Order(_));
        if !(is_explained && outage.may_be_the_change || finding.setting.is_some()) {
            let is_cleared = matches!(finding.verdict, Verdict::Passes | Verdict::AlreadyFailing { .. });
            finding.verdict = Verdict::Infrastructure { outage: outage.clone(), is_cleared };
            finding.notes.retain(|note| matches!(note, Note::Stopped(_)));
            (finding.dependency, finding.divergence, finding.passed_under) = (None, Vec::new(), Vec::new());
        }
    }
}
