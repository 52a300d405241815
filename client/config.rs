//! Settings, from flags, then the environment, then the repository's file, then the user's.

use std::collections::BTreeMap;
use std::fs;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use autofl::text::decode;
use serde::Deserialize;

use crate::investigation::{Plan, PromptStyle};
use crate::llm::{Effort, Endpoint, Provider, Tuning};
use crate::report::Ranker;
use crate::terminal::one_line;

/// Suspects to report.
pub const DEFAULT_TOP: usize = 10;
/// The daemon ranks no more runs than this.
const MOST_RUNS: usize = 100;
const LARGEST_FILE: u64 = 1 << 20;

/// A cloned repository is not trusted with anything that decides where code or keys go, or what is run or spent.
const REPOSITORY_MAY_SET: [&str; 8] =
    ["model", "runs", "max_calls", "prompt", "tests_per_run", "temperature", "ranker", "top"];

/// The keys whose value is one of a few words, in any case.
const CHOICES: [&str; 4] = ["provider", "prompt", "ranker", "reasoning_effort"];
const FROM_ONE: &str = "a whole number from 1 up";
/// What the parser calls each kind of value, and what a person does.
const KINDS: [(&str, &str); 7] = [
    ("a nonzero usize", FROM_ONE),
    ("a nonzero u64", FROM_ONE),
    ("usize", "a whole number from 0 up"),
    ("f64", "a number"),
    ("a sequence", "a list"),
    ("a string", "text in quotes"),
    ("string or table", "a word in quotes"),
];

fn at_least_one<T: FromStr>(text: &str) -> Result<T, String> {
    text.parse().map_err(|_| format!("expected {FROM_ONE}"))
}

/// One layer of settings. Each is a flag, an environment variable and a key of the same name.
#[derive(Clone, Default, clap::Args, Deserialize)]
#[command(next_help_heading = "Model")]
pub struct Settings {
    /// The model that investigates; without one, no code leaves this machine
    #[arg(long, env = "AUTOFL_MODEL", value_name = "NAME")]
    model: Option<String>,
    /// The API's address, such as http://localhost:8000/v1
    #[arg(long, env = "AUTOFL_BASE_URL", value_name = "URL", hide_env_values = true)]
    base_url: Option<String>,
    /// The API's dialect [default: openai; with no --base-url, told from the model's name]
    #[arg(long, env = "AUTOFL_PROVIDER", ignore_case = true)]
    provider: Option<Provider>,
    /// The environment variable that holds the key [default: AUTOFL_API_KEY, then the provider's own]
    #[arg(long, env = "AUTOFL_API_KEY_ENV", value_name = "VARIABLE", hide_env_values = true)]
    api_key_env: Option<String>,
    /// An extra HTTP header for the model's API; repeatable
    #[arg(long = "header", value_name = "NAME: VALUE")]
    headers: Option<Vec<String>>,
    /// Independent investigations, which then vote; 100 at most [default: up to 5, fewer if the first agree]
    #[arg(long, env = "AUTOFL_RUNS", value_name = "R", value_parser = at_least_one::<NonZeroUsize>)]
    runs: Option<NonZeroUsize>,
    /// Runs under way at once [default: all; 1 for Ollama]
    #[arg(long, env = "AUTOFL_CONCURRENCY", value_name = "N", value_parser = at_least_one::<NonZeroUsize>)]
    concurrency: Option<NonZeroUsize>,
    /// Tool calls that one run may make [default: 10]
    #[arg(long, env = "AUTOFL_MAX_CALLS", value_name = "N")]
    max_calls: Option<usize>,
    /// How the model is briefed [default: guided]
    #[arg(long, env = "AUTOFL_PROMPT", ignore_case = true)]
    prompt: Option<PromptStyle>,
    /// Failing tests shown to each run [default: 1]
    #[arg(long, env = "AUTOFL_TESTS_PER_RUN", value_name = "N", value_parser = at_least_one::<NonZeroUsize>)]
    tests_per_run: Option<NonZeroUsize>,
    /// Tokens that the whole job may use, input and output together [default: no cap]
    #[arg(long, env = "AUTOFL_MAX_TOKENS", value_name = "N", value_parser = at_least_one::<NonZeroU64>)]
    max_tokens: Option<NonZeroU64>,
    /// Tokens in one reply, reasoning included [default: the provider's; 16000 for Anthropic]
    #[arg(long, env = "AUTOFL_MAX_REPLY_TOKENS", value_name = "N", value_parser = at_least_one::<NonZeroU64>)]
    max_reply_tokens: Option<NonZeroU64>,
    /// How hard the model reasons; not every model takes every level [default: the provider's]
    #[arg(long, env = "AUTOFL_REASONING_EFFORT", ignore_case = true, value_name = "LEVEL")]
    reasoning_effort: Option<Effort>,
    /// The model's context window [default: 16384 for Ollama, else 65536; less once the server refuses]
    #[arg(long, env = "AUTOFL_CONTEXT_TOKENS", value_name = "N", value_parser = at_least_one::<NonZeroU64>)]
    context_tokens: Option<NonZeroU64>,
    /// The sampling temperature [default: the provider's]
    #[arg(long, env = "AUTOFL_TEMPERATURE", value_name = "T")]
    temperature: Option<f64>,
    /// Seconds to wait for one reply [default: 300]
    #[arg(long, env = "AUTOFL_MODEL_TIMEOUT", value_name = "SECONDS", value_parser = at_least_one::<NonZeroU64>)]
    model_timeout: Option<NonZeroU64>,
    /// How suspects are ranked [default: fused]
    #[arg(long, env = "AUTOFL_RANKER", ignore_case = true, help_heading = "Report")]
    ranker: Option<Ranker>,
    /// Suspects to report; 0 is all [default: 10]
    #[arg(long, env = "AUTOFL_TOP", value_name = "N", help_heading = "Report")]
    top: Option<usize>,
    #[arg(skip)]
    #[serde(flatten)]
    unknown: BTreeMap<String, toml::Value>,
}

/// The layers merged.
pub struct Config {
    /// `None` until the user names a model.
    pub endpoint: Option<Endpoint>,
    pub tuning: Tuning,
    pub plan: Plan,
    pub ranker: Ranker,
    pub top: usize,
    pub warnings: Vec<String>,
}

impl Config {
    pub fn load(given: &Settings, repo: &Path) -> Result<Self> {
        let mut warnings = Vec::new();
        let shared = read(&repo.join("autofl.toml"), |key| REPOSITORY_MAY_SET.contains(&key), &mut warnings)?;
        let personal = user_file().map(|file| read(&file, |_| true, &mut warnings)).transpose()?.unwrap_or_default();
        let trusted = given.clone().or(personal.clone());
        let all = given.clone().or(shared).or(personal);
        let endpoint = all.endpoint(&trusted, &mut warnings)?;
        Ok(Self {
            tuning: all.tuning()?,
            plan: all.plan(endpoint.as_ref())?,
            endpoint,
            ranker: all.ranker.unwrap_or_default(),
            top: all.top.unwrap_or(DEFAULT_TOP),
            warnings,
        })
    }
}

impl Settings {
    fn or(self, lower: Self) -> Self {
        Self {
            model: self.model.or(lower.model),
            base_url: self.base_url.or(lower.base_url),
            provider: self.provider.or(lower.provider),
            api_key_env: self.api_key_env.or(lower.api_key_env),
            headers: self.headers.or(lower.headers),
            runs: self.runs.or(lower.runs),
            concurrency: self.concurrency.or(lower.concurrency),
            max_calls: self.max_calls.or(lower.max_calls),
            prompt: self.prompt.or(lower.prompt),
            tests_per_run: self.tests_per_run.or(lower.tests_per_run),
            max_tokens: self.max_tokens.or(lower.max_tokens),
            max_reply_tokens: self.max_reply_tokens.or(lower.max_reply_tokens),
            reasoning_effort: self.reasoning_effort.or(lower.reasoning_effort),
            context_tokens: self.context_tokens.or(lower.context_tokens),
            temperature: self.temperature.or(lower.temperature),
            model_timeout: self.model_timeout.or(lower.model_timeout),
            ranker: self.ranker.or(lower.ranker),
            top: self.top.or(lower.top),
            unknown: BTreeMap::new(),
        }
    }

    /// The address comes from `trusted` alone: a repository may pick a model only where the user sends code anyway.
    fn endpoint(&self, trusted: &Self, warnings: &mut Vec<String>) -> Result<Option<Endpoint>> {
        let Some(model) = self.model.as_ref().filter(|name| !name.is_empty()) else { return Ok(None) };
        let provider = match (trusted.provider, &trusted.base_url, &trusted.model) {
            (Some(provider), ..) => provider,
            (None, Some(_), _) => Provider::Openai,
            (None, None, Some(named)) => Provider::serving(named),
            (None, None, None) => {
                warnings.push(format!("autofl.toml suggests the model {model}; pass --model to send it your code"));
                return Ok(None);
            }
        };
        let headers = trusted.headers.as_deref().unwrap_or_default();
        Endpoint::new(provider, model, trusted.base_url.as_deref(), trusted.api_key_env.as_deref(), headers).map(Some)
    }

    fn tuning(&self) -> Result<Tuning> {
        let in_range = |temperature| (0.0..=2.0).contains(&temperature);
        ensure!(self.temperature.is_none_or(in_range), "the temperature must be from 0 to 2");
        Ok(Tuning {
            effort: self.reasoning_effort,
            temperature: self.temperature,
            max_reply_tokens: self.max_reply_tokens.map(NonZeroU64::get),
            context_tokens: self.context_tokens.map(NonZeroU64::get),
            timeout: self.model_timeout.map(|seconds| Duration::from_secs(seconds.get())),
        })
    }

    fn plan(&self, endpoint: Option<&Endpoint>) -> Result<Plan> {
        let runs = self.runs.map_or(5, NonZeroUsize::get);
        ensure!(runs <= MOST_RUNS, "{runs} runs are too many; the limit is {MOST_RUNS}");
        let at_once = if endpoint.is_some_and(Endpoint::serves_one_at_a_time) { 1 } else { runs };
        Ok(Plan {
            runs,
            stops_early: self.runs.is_none(),
            concurrency: self.concurrency.map_or(at_once, NonZeroUsize::get),
            max_calls: self.max_calls.unwrap_or(10),
            style: self.prompt.unwrap_or_default(),
            tests_per_run: self.tests_per_run.map_or(1, NonZeroUsize::get),
            max_tokens: self.max_tokens.map(NonZeroU64::get),
        })
    }
}

/// The same place on every system, as command-line tools have it.
fn user_file() -> Option<PathBuf> {
    let xdg = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    Some(xdg.or_else(|| Some(dirs::home_dir()?.join(".config")))?.join("autofl/config.toml"))
}

fn read(file: &Path, may_set: impl Fn(&str) -> bool, warnings: &mut Vec<String>) -> Result<Settings> {
    let shown = file.display();
    let Ok(metadata) = file.metadata() else { return Ok(Settings::default()) };
    ensure!(metadata.is_file() && metadata.len() <= LARGEST_FILE, "{shown} must be a plain file of 1 MiB at most");
    let text = decode(&fs::read(file).with_context(|| format!("cannot read {shown}"))?);
    // The parser's own messages would quote the line or the value, which may hold a secret.
    let written: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start.min(text.len()))];
        let line = before.split(|&byte| byte == b'\n').count();
        anyhow!("{shown}:{line} is not valid TOML: {}", error.message())
    })?;
    let mut allowed = toml::Table::new();
    for (key, value) in written {
        let key = key.replace('-', "_");
        if may_set(&key) {
            let choice = value.as_str().filter(|_| CHOICES.contains(&key.as_str())).map(|it| it.to_lowercase().into());
            allowed.insert(key, choice.unwrap_or(value));
        } else {
            warnings
                .push(format!("{shown}: `{key}` is ignored; a repository sets only {}", REPOSITORY_MAY_SET.join(", ")));
        }
    }
    let settings: Settings = allowed.try_into().map_err(|error: toml::de::Error| {
        let message = one_line(&error.to_string());
        let expected = message.rsplit(", expected ").next().unwrap_or_default();
        anyhow!(
            "{shown}: expected {}",
            KINDS.iter().fold(expected.to_owned(), |text, (rust, words)| text.replace(rust, words))
        )
    })?;
    warnings.extend(settings.unknown.keys().map(|key| format!("{shown}: `{key}` is not a setting, and is ignored")));
    Ok(settings)
}
