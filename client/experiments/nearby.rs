//! Choosing the passing tests that say most about some code.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;

use crate::builds::reports::{duration, summarize};
use crate::proof::{Test, top_level};
use crate::trials::Trials;

const MOST_CLASSES: usize = 30;
/// For a class that has no report.
const ASSUMED_DURATION: Duration = Duration::from_secs(1);
/// The rest of the budget is for the build tool to start, and for wrong estimates.
const PLANNED_SHARE: f64 = 0.7;

/// The test classes nearest to these files that should fit in the budget, without the classes of the `known` tests.
pub async fn choose(trials: &Trials, files: Vec<String>, known: &[Test], budget: Duration) -> Result<Vec<Test>> {
    let (real, project) = (&trials.real, &trials.real.build.project);
    let modules = BTreeSet::from_iter(files.iter().filter_map(|path| project.module_of(&real.sources.repo.join(path))));
    let mut classes = real.build.tool.nearby_tests(project, &real.sources, &Vec::from_iter(modules));
    let known = BTreeSet::from_iter(known.iter().map(|test| top_level(&test.class)));
    classes.retain(|class| !known.contains(class.name.as_str()));

    let paths = BTreeSet::from_iter(classes.iter().map(|class| class.path.clone()));
    let nearest = real.workspace.nearby_tests(files, Vec::from_iter(paths)).await?;
    let (mut chosen, mut left) = (Vec::new(), budget.mul_f64(PLANNED_SHARE));
    for class in nearest.iter().flat_map(|path| classes.iter().filter(move |class| class.path == *path)) {
        let own = real.settings.reports.iter().filter(|report| report.class().map(top_level) == Some(&class.name));
        let times = summarize(own, &real.workspace).await?;
        let needed = times.iter().map(duration).reduce(Duration::saturating_add).unwrap_or(ASSUMED_DURATION);
        if needed <= left {
            left -= needed;
            chosen.push(Test::class(&class.name));
        }
        if chosen.len() == MOST_CLASSES {
            break;
        }
    }
    Ok(chosen)
}
