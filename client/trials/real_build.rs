//! One run of the project's own build, under the agent.

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;

use anyhow::Result;

use super::observation::Observation;
use crate::builds::{Build, Diagnosis, Launch, Purpose, Settings, Sources, Wanted, reports};
use crate::conditions::Effect;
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
    pub async fn run(&self, check: &Check, effect: &Effect, limits: Limits, log: &Path) -> Result<Observation> {
        let (repo, tool, folder) = (&self.sources.repo, &self.build.tool, self.settings.guard.subfolder()?);
        File::create(folder.path().join("learn"))?;
        self.sources.brief_agent(folder.path(), Some(&*effect.for_agent).filter(|text| !text.is_empty()))?;
        let also_compile = match check {
            Check::TestsAndUsers { files, .. } => self.users_of(files).await?,
            _ => Vec::new(),
        };
        let launch = Launch { also_compile: &also_compile, ..self.launch(check, effect, folder.path(), limits, log)? };

        let scan = || Ok::<_, anyhow::Error>([reports::scan(repo), tool.reports_elsewhere(&launch)?].concat());
        // Comparing with the files as they were needs no trust in any clock.
        let before: HashMap<_, _> = scan()?.into_iter().map(|old| (old.path, old.written)).collect();
        let ending = match check {
            Check::Shell(line) => launch.execute(launch.shell(line)?, None).await?,
            _ => tool.run(&launch).await?,
        };
        let mut written = scan()?;
        written.retain(|report| before.get(&report.path) != Some(&report.written));

        let keep = match self.settings.purpose {
            Purpose::Proof => Keep::None,
            Purpose::Recording if launch.wants_reports() => Keep::All,
            Purpose::Recording => Keep::Passing,
        };
        let mut recording = Recording::read(folder.path(), keep)?;
        let has_reports = recording.ran.is_empty()
            && reports::summarize(written.iter(), &self.workspace).await?.iter().any(|it| it.has_tests);
        let said = launch.log.borrow().text();
        let Diagnosis { trouble, problem, printed } = match check {
            Check::Step(step) => Diagnosis::of_step(&self.build, repo, &said, ending, step),
            _ => Diagnosis::of(&self.build, repo, &said, ending, &recording, has_reports),
        };
        let mut run = Run { trouble, ..Run::default() };
        match check {
            Check::Step(step) => run.has_run_step = tool.has_run(step, &said),
            _ => recording.add_to(&mut run),
        }
        Ok(Observation { run, recording, printed, problem, reports: written, log: log.into() })
    }

    /// Has the build tool ask its repositories about a library.
    pub async fn fetch(&self, name: &str, wanted: Wanted<'_>, limits: Limits, log: &Path) -> Result<Vec<String>> {
        let (check, effect, folder) = (Check::Tests(Vec::new()), Effect::default(), self.settings.guard.subfolder()?);
        self.build.tool.fetch(&self.launch(&check, &effect, folder.path(), limits, log)?, name, wanted).await
    }

    fn launch<'a>(
        &'a self,
        check: &'a Check,
        effect: &'a Effect,
        folder: &'a Path,
        limits: Limits,
        log: &Path,
    ) -> Result<Launch<'a>> {
        let (project, settings, sources, log) =
            (&self.build.project, &self.settings, &self.sources, Log::create(log)?.into());
        Ok(Launch { project, settings, sources, check, effect, also_compile: &[], folder, limits, log })
    }

    /// The files themselves, and those that name their classes.
    async fn users_of(&self, files: &[String]) -> Result<Vec<String>> {
        let all = self.sources.files.iter().map(|file| file.path.clone()).collect();
        Ok([files.to_vec(), self.workspace.nearby_tests(files.to_vec(), all).await?].concat())
    }
}
