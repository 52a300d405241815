//! One run of the project's own build, under the agent.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::Path;

use anyhow::Result;

use super::observation::Observation;
use crate::builds::{Build, Diagnosis, Launch, Purpose, Settings, Sources, reports};
use crate::daemon::Workspace;
use crate::jvm::{Keep, Recording};
use crate::processes::{Limits, Log};
use crate::proof::{Check, Run};

pub struct RealBuild {
    pub build: Build,
    pub settings: Settings,
    /// Those of the copy.
    pub sources: Sources,
    pub workspace: Workspace,
}

impl RealBuild {
    /// The copy is as the build should find it.
    pub async fn run(&self, check: &Check, limits: Limits, log: &Path) -> Result<Observation> {
        let (repo, tool, folder) = (&self.sources.repo, &self.build.tool, self.settings.guard.subfolder()?);
        File::create(folder.path().join("learn"))?;
        let paths = self.sources.files.iter().map(|file| &file.path).filter(|path| !path.contains('\n'));
        fs::write(
            folder.path().join("sources.txt"),
            paths.fold(repo.display().to_string(), |all, it| all + "\n" + it),
        )?;
        let also_compile = match check {
            Check::TestsAndUsers { files, .. } => self.users_of(files).await?,
            _ => Vec::new(),
        };
        let launch = Launch {
            project: &self.build.project,
            settings: &self.settings,
            sources: &self.sources,
            check,
            also_compile: &also_compile,
            folder: folder.path(),
            limits,
            log: Log::create(log)?.into(),
        };

        let scan = || Ok::<_, anyhow::Error>([reports::scan(repo), tool.reports_elsewhere(&launch)?].concat());
        // Comparing with the files as they were needs no trust in any clock.
        let before: HashMap<_, _> = scan()?.into_iter().map(|old| (old.path, old.written)).collect();
        let ending = tool.run(&launch).await?;
        let mut written = scan()?;
        written.retain(|report| before.get(&report.path) != Some(&report.written));

        let keep = match self.settings.purpose {
            Purpose::Proof => Keep::None,
            Purpose::Recording if launch.wants_reports() => Keep::All,
            Purpose::Recording => Keep::Passing,
        };
        let recording = Recording::read(folder.path(), keep)?;
        let has_reports = recording.ran.is_empty()
            && reports::summarize(written.iter(), &self.workspace).await?.iter().any(|it| it.has_tests);
        let said = launch.log.borrow().text();
        let Diagnosis { trouble, problem, printed } =
            Diagnosis::of(&self.build, repo, &said, ending, &recording, has_reports);
        let run = Run { ran: recording.ran.clone(), trouble, ..Run::default() };
        Ok(Observation { run, recording, printed, problem, reports: written, log: log.into() })
    }

    /// The files themselves, and those that name their classes.
    async fn users_of(&self, files: &[String]) -> Result<Vec<String>> {
        let all = self.sources.files.iter().map(|file| file.path.clone()).collect();
        Ok([files.to_vec(), self.workspace.nearby_tests(files.to_vec(), all).await?].concat())
    }
}
