//! A daemon that has indexed a corpus, and a sample of the methods in it.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use autofl::v1::autofl_service_client::AutoflServiceClient;
use autofl::v1::{self, MemberKind, Method, Scope, input, scope};
use tonic::transport::Channel;

use crate::corpus;
use crate::sample::Sample;
use crate::sandbox::Sandbox;
use crate::table::Table;

const SAMPLED_METHODS: usize = 2000;

pub type Client = AutoflServiceClient<Channel>;

pub struct Rig {
    pub sandbox: Sandbox,
    pub client: Client,
    pub files: Vec<PathBuf>,
    /// One from each of many random files.
    pub samples: Vec<Sample>,
    /// Whether each typo so far was resolved rightly.
    pub typos: Vec<bool>,
    earlier_peak: f64,
}

impl Rig {
    /// Connects to the sandbox's daemon, which is running.
    pub async fn new(sandbox: Sandbox) -> Self {
        let (client, files) = (Client::new(sandbox.channel().await), corpus::java_files(&sandbox.repo));
        Self { sandbox, client, files, samples: Vec::new(), typos: Vec::new(), earlier_peak: 0.0 }
    }

    /// After its daemon was replaced.
    pub async fn reconnect(&mut self) {
        self.client = Client::new(self.sandbox.channel().await);
    }

    pub fn scope(&self) -> Option<Scope> {
        Some(Scope { of: Some(scope::Of::Repo(self.sandbox.repo_name())) })
    }

    pub async fn resolve(&mut self, name: &str) -> Result<v1::Resolution> {
        let request = v1::ResolveRequest { scope: self.scope(), name: name.into() };
        self.client.resolve(request).await?.into_inner().resolution.context("an answer has a resolution")
    }

    /// A quick wrong answer must not pass. Some typos cannot be undone, as in a name of three letters.
    pub fn judge_typos(&mut self, what: &str, table: &mut Table) {
        let (wrong, all) = (self.typos.iter().filter(|&&is_right| !is_right).count(), self.typos.len());
        let measure = format!("{what} not resolved to the name meant");
        table.ratio(&measure, &format!("{wrong} / {all}"), wrong as f64 / all as f64, (0.1, 0.05));
        self.typos.clear();
    }

    /// A request for a session whose failure is an exception thrown in this method.
    pub fn session_failing_in(&self, method: &Method) -> v1::OpenSessionRequest {
        let trace = format!("java.lang.IllegalStateException: no\n{}", frame(method));
        let failure = v1::Input { name: "trace".into(), source: Some(input::Source::Content(trace.into())) };
        v1::OpenSessionRequest { repo: self.sandbox.repo_name(), failures: vec![failure], ..Default::default() }
    }

    /// The most memory that any of this rig's daemons has had resident.
    pub async fn peak_mebibytes(&mut self) -> Result<f64> {
        let pid = self.client.get_status(v1::GetStatusRequest {}).await?.into_inner().pid;
        let status = fs::read_to_string(format!("/proc/{pid}/status"))?;
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB"));
        let kibibytes: f64 = peak.context("the kernel reports no peak")?.parse()?;
        self.earlier_peak = self.earlier_peak.max(kibibytes / 1024.0);
        Ok(self.earlier_peak)
    }

    pub async fn sample_methods(&mut self) -> Result<()> {
        let mut random = fastrand::Rng::with_seed(2);
        for file in &self.files {
            let stem = file.file_stem().unwrap_or_default().to_string_lossy();
            let request = v1::SearchRequest { scope: self.scope(), query: stem.to_string(), page: None };
            let hits = self.client.search(request).await?.into_inner().hits.into_iter();
            let hits = hits.filter_map(|hit| Some(Sample { method: hit.method?, summary: hit.summary }));
            let own = |Sample { method, .. }: &Sample| {
                method.kind() == MemberKind::Method
                    && file.ends_with(&method.path)
                    && method.signature.contains(&format!(".{stem}."))
            };
            self.samples.extend(random.choice(hits.filter(own).collect::<Vec<_>>()));
            if self.samples.len() == SAMPLED_METHODS {
                break;
            }
        }
        ensure!(self.samples.len() == SAMPLED_METHODS, "the corpus has too few methods");
        Ok(())
    }
}

/// A method's class and its own name.
pub fn class_and_name(method: &Method) -> (&str, &str) {
    method.signature.split('(').next().and_then(|path| path.rsplit_once('.')).unwrap_or_default()
}

/// The stack frame of a method's last line.
pub fn frame(method: &Method) -> String {
    let (class, name) = class_and_name(method);
    let file = method.path.rsplit('/').next().unwrap_or_default();
    let outermost = format!("{class}.").rfind(&format!(".{}", file.trim_end_matches("java")));
    let (package, nested) = class.split_at(outermost.map_or(0, |dot| dot + 1));
    format!("\tat {package}{}.{name}({file}:{})\n", nested.replace('.', "$"), method.end_line)
}
