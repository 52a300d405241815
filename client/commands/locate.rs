//! `locate`: evidence, then experiments, then the model's investigation, then the ranking and its reports.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use futures_util::future::OptionFuture;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use super::evidence::RedBuild;
use super::{EXIT_NOTHING, evidence, showing};
use crate::conditions::Machine;
use crate::config::{Config, Settings};
use crate::daemon::{self, JobInputs, Session, Workspace};
use crate::experiments::{self, Bench, Inspector, Patching};
use crate::investigation::{Aids, Findings, Investigation, PromptStyle, RunRecord, save_transcripts};
use crate::llm::Model;
use crate::report::{Extent, Format, Output, Ranker, Report, View};
use crate::terminal::EXIT_ERROR;
use crate::{repository, terminal};

const NO_MODEL: &str =
    "no model is configured, so this ranking is by evidence alone; add one with --model, or pass --no-llm";

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    repo: repository::Args,
    #[command(flatten)]
    evidence: evidence::Args,
    /// Write the repository's stored coverage to a file that --coverage reads on any machine
    #[arg(long, value_name = "FILE", help_heading = "Evidence")]
    save_coverage: Option<PathBuf>,
    #[command(flatten)]
    build: experiments::Args,
    #[command(flatten)]
    settings: Settings,
    /// Rank by evidence alone, even if a model is configured
    #[arg(long, conflicts_with = "try_patches", help_heading = "Model")]
    no_llm: bool,
    /// Print the first request to the model, and send nothing
    #[arg(long, conflicts_with = "no_llm", help_heading = "Model")]
    dry_run: bool,
    /// Write each run's whole conversation into this folder
    #[arg(long, value_name = "DIR", help_heading = "Model")]
    transcripts: Option<PathBuf>,
    /// The format on stdout
    #[arg(long, default_value = "text", ignore_case = true, help_heading = "Report")]
    format: Format,
    /// Also write the report to a file, in the format of its extension; repeatable
    #[arg(long = "output", short, value_name = "[FORMAT=]FILE", help_heading = "Report")]
    outputs: Vec<Output>,
    /// Add each suspect's signals to the JSON, for fitting the ranker
    #[arg(long, env = "AUTOFL_SIGNALS", hide = true, value_parser = clap::builder::FalseyValueParser::new())]
    signals: bool,
}

pub async fn run(mut args: Args, daemon: &daemon::Args, red: Option<RedBuild>) -> Result<ExitCode> {
    let root = args.repo.root()?;
    let mut config = Config::load(&args.settings, &root)?;
    let model = args.model(&mut config)?;
    args.prepare_outputs()?;

    let workspace = Workspace::connect(daemon, root).await?;
    let mut given = args.evidence.open(&workspace)?;
    if let Some(red) = red {
        red.add_to(&mut given, &mut args.build.options, &workspace).await?;
    }
    let interrupt = watch_for_interrupt()?;
    let bench = Bench::new(&args.build.options, workspace.root());
    let gathering = interrupt.run_until_cancelled(args.gather(given, &bench, &workspace));
    let inputs = gathering.await.context("interrupted; any build and its tests were ended")??;
    let opening = showing("Indexing, and reading the failures", Session::open(workspace, inputs));
    let session = interrupt.run_until_cancelled(opening).await.context("interrupted")??;
    let outcome = args.locate(&session, &bench, model.as_ref(), config, &interrupt).await;
    session.close().await;
    outcome
}

impl Args {
    fn model(&self, config: &mut Config) -> Result<Option<Model>> {
        if self.no_llm {
            return Ok(None);
        }
        let Some(endpoint) = config.endpoint.take() else {
            ensure!(!self.dry_run, "--dry-run shows a model's request; name the model with --model");
            ensure!(!self.build.try_patches, "--try-patches needs a model to write them; name one with --model");
            if !self.build.prove {
                config.warnings.push(NO_MODEL.into());
            }
            return Ok(None);
        };
        let has_tools = config.plan.style == PromptStyle::Guided && config.plan.max_calls > 0;
        ensure!(
            has_tools || !self.build.try_patches,
            "--try-patches adds a tool; it needs --prompt guided and --max-calls above 0"
        );
        // The paper's votes are those of all its runs.
        config.plan.stops_early &= config.ranker != Ranker::Paper;
        if !self.dry_run {
            endpoint.require_key()?;
        }
        Model::new(endpoint, config.tuning).map(Some)
    }

    fn prepare_outputs(&self) -> Result<()> {
        if let Some(folder) = &self.transcripts {
            std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        }
        let has_patch =
            self.outputs.iter().map(|output| output.format).chain([self.format]).any(|it| it == Format::Patch);
        ensure!(
            !has_patch || self.build.prove || self.build.try_patches,
            "a patch undoes a proven cause, or is a model's; add --prove or --try-patches"
        );
        self.outputs.iter().try_for_each(Output::prepare)
    }

    async fn gather(&self, given: JobInputs, bench: &Bench<'_>, workspace: &Workspace) -> Result<JobInputs> {
        let inputs = match self.build.run_tests && given.breakages.is_empty() {
            true => experiments::run_tests(&self.build, bench, workspace, given).await?,
            false => evidence::or_last_build(given, workspace).await?,
        };
        if let Some(file) = &self.save_coverage {
            if !self.evidence.coverage.is_empty() {
                workspace.import_coverage(&inputs.coverage).await?;
            }
            workspace.export_coverage(file).await?;
        }
        Ok(inputs)
    }

    async fn locate(
        &self,
        session: &Session,
        bench: &Bench<'_>,
        model: Option<&Model>,
        mut config: Config,
        interrupt: &CancellationToken,
    ) -> Result<ExitCode> {
        let (mut findings, mut patch) = (Findings::default(), None);
        let mut proofs = experiments::verdicts(session, bench, self.build.prove && !self.dry_run, interrupt).await?;
        if session.opened.failure_count == 0 || proofs.is_settled() {
            config.warnings.retain(|warning| warning != NO_MODEL);
        }
        if let Some(model) = model.filter(|_| session.opened.failure_count > 0 && !interrupt.is_cancelled()) {
            let (patcher, patching) = self.build.try_patches.then(|| Patching::new(variables_with_keys(model))).unzip();
            let may_run = self.build.prove || self.build.run_tests;
            let aids =
                Aids { patcher, inspector: may_run.then_some(Inspector { session, bench, follows_edits: false }) };
            let investigation = Investigation::prepare(session, model, config.plan, aids, &proofs).await?;
            if self.dry_run {
                terminal::warn_all(&[config.warnings, session.warnings()].concat());
                terminal::note(&format!("This would be sent to {}:", model.endpoint().address()));
                return terminal::print_json(&investigation.first_request()).map(|()| ExitCode::SUCCESS);
            }
            // The user may go on editing while the model works.
            if may_run || self.build.try_patches {
                let _ = bench.snapshot();
            }
            let serving = OptionFuture::from(patching.map(|it| it.serve(session, bench, interrupt)));
            (findings, patch) = tokio::join!(async move { investigation.conduct(interrupt).await }, serving);
            let runs = Vec::from_iter(findings.runs.iter().map(RunRecord::for_ranking));
            proofs = experiments::follow_up(session, bench, proofs, &runs, interrupt).await?;
            let contradicted = findings.runs.iter().flat_map(|run| bench.contradictions_in(&run.explanation));
            findings.warnings.extend(BTreeSet::from_iter(contradicted));
        }
        let saved = self.transcripts.as_ref().map_or(Ok(()), |folder| save_transcripts(&findings, folder));
        findings.warnings.extend(config.warnings);
        match patch {
            Some(Ok(patch)) => proofs = proofs.with_patch(patch),
            Some(Err(warning)) => findings.warnings.push(warning),
            None => {}
        }
        let mut report = Report::compile(session, findings, proofs, config.ranker, self.extent(config.top)).await?;
        report.name_patch_among(&self.outputs);
        Ok(self.publish(&report, session.workspace.root(), saved))
    }

    fn extent(&self, top: usize) -> Extent {
        let formats = self.outputs.iter().map(|output| output.format);
        let detailed = formats.map(Format::detailed).fold(self.format.detailed(), Ord::max);
        Extent { top, detailed, signals: self.signals }
    }

    /// Writes every report that can be written, whichever fails.
    fn publish(&self, report: &Report, root: &Path, transcripts: Result<()>) -> ExitCode {
        let view = View { path_prefix: repository::path_prefix(root), colour: console::colors_enabled() };
        let mut outcomes: Vec<_> = self.outputs.iter().map(|output| output.write(report)).collect();
        outcomes.extend([transcripts, self.format.render(report, &view).and_then(terminal::print)]);
        match outcomes.into_iter().filter_map(Result::err).inspect(terminal::error).count() {
            0 if report.failures.is_empty() => ExitCode::from(EXIT_NOTHING),
            0 => ExitCode::SUCCESS,
            _ => ExitCode::from(EXIT_ERROR),
        }
    }
}

fn variables_with_keys(model: &Model) -> Vec<String> {
    let is_secret =
        |(name, value): &(String, String)| name == "AUTOFL_API_KEY" || model.endpoint().redact(value) != *value;
    Machine::of_this_process().variables.into_iter().filter(is_secret).map(|(name, _)| name).collect()
}

/// The first Ctrl-C or SIGTERM ends the work, so that what is known is reported. The second ends the program.
fn watch_for_interrupt() -> Result<CancellationToken> {
    let interrupt = CancellationToken::new();
    for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
        let (mut signals, trigger) = (signal(kind)?, interrupt.clone());
        tokio::spawn(async move {
            while signals.recv().await.is_some() {
                if trigger.is_cancelled() {
                    std::process::exit(EXIT_ERROR.into());
                }
                trigger.cancel();
            }
        });
    }
    Ok(interrupt)
}
