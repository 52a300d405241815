//! Where a model is served, and the key that goes there.

use anyhow::{Context, Result, bail, ensure};
use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use super::anthropic;
use super::provider::Provider;
use super::refusal::Kind;
use super::route::{Api, is_azure_deployment};

/// The key for whichever endpoint the user chose.
const OWN_KEY_VARIABLE: &str = "AUTOFL_API_KEY";
/// A shorter secret is a placeholder, such as "none", and blanking it would garble messages.
const SHORTEST_SECRET: usize = 8;
const OLLAMA_PORT: u16 = 11434;

/// Not `Debug`, so that the key cannot be logged by accident.
pub struct Endpoint {
    pub model: String,
    pub(super) provider: Provider,
    pub(super) api: Api,
    pub(super) url: Url,
    pub(super) headers: HeaderMap,
    key_variable: String,
    /// The key and the values of extra headers.
    secrets: Vec<String>,
}

impl Endpoint {
    pub fn new(
        mut provider: Provider,
        model: &str,
        base_url: Option<&str>,
        key_variable: Option<&str>,
        extra_headers: &[String],
    ) -> Result<Self> {
        let base =
            base_url.or(provider.default_url()).context("Azure needs --base-url with your resource's address")?;
        let Some(base) = Url::parse(base).ok().filter(|url| matches!(url.scheme(), "http" | "https")) else {
            bail!("the base URL must begin with http:// or https://, as in --base-url http://localhost:8000/v1");
        };
        let owner = Provider::owning(&base);
        let api = Api::choose(provider, owner.map(|(owner, _)| owner), &base);
        let is_azure = matches!(owner, Some((Provider::Azure, _))) || is_azure_deployment(&base);
        if is_azure && matches!(provider, Provider::Openai | Provider::Responses) {
            provider = Provider::Azure;
        }
        // A provider's own key goes to that provider alone.
        let usual = owner.map(|(_, variable)| variable).filter(|_| read_key(OWN_KEY_VARIABLE).is_none());
        let mut endpoint = Self {
            model: model.into(),
            provider,
            api,
            url: api.url(provider, base),
            headers: HeaderMap::new(),
            key_variable: key_variable.or(usual).unwrap_or(OWN_KEY_VARIABLE).into(),
            secrets: Vec::new(),
        };
        endpoint.add_credentials()?;
        for header in extra_headers {
            let (name, value) = header.split_once(':').context("write a header as `Name: value`")?;
            endpoint.add_secret_header(name.trim(), "", value.trim())?;
        }
        Ok(endpoint)
    }

    /// Fails if the host is known to need a key and there is none, so that no code is sent in vain.
    pub fn require_key(&self) -> Result<()> {
        ensure!(
            !self.secrets.is_empty() || Provider::owning(&self.url).is_none(),
            "{} needs a key; set {}, or name your own server with --base-url",
            self.address(),
            self.key_variable
        );
        Ok(())
    }

    /// The URL without the parts that may hold a secret.
    pub fn address(&self) -> String {
        format!("{}{}", self.url.origin().ascii_serialization(), self.url.path())
    }

    /// Ollama does unless it is told otherwise, and the time in its queue counts against the timeout.
    pub fn serves_one_at_a_time(&self) -> bool {
        self.provider == Provider::Ollama || self.url.port() == Some(OLLAMA_PORT)
    }

    /// Whether its models are likely to reason unasked, which counts against a reply's limit.
    pub(super) fn reasons_by_default(&self) -> bool {
        matches!(self.api, Api::Messages | Api::Responses) || self.provider == Provider::Gemini
    }

    /// Servers quote a refused key in their error.
    pub fn redact(&self, text: &str) -> String {
        let secrets = self.secrets.iter().flat_map(|secret| secret.split(' '));
        let secrets = secrets.filter(|secret| secret.len() >= SHORTEST_SECRET);
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "[redacted]"))
    }

    /// What to do about a refusal, to follow its message.
    pub(super) fn remedy(&self, kind: Kind) -> String {
        match kind {
            Kind::BadKey => format!("; check the key in {}", self.key_variable),
            Kind::NoQuota => "; add credit to the account, or choose another model".into(),
            Kind::WrongAddress if self.api == Api::Responses => format!(
                "; check --model, --base-url and --provider (now {}); a model that lacks the Responses API needs a \
                 --base-url that ends in /chat/completions, and no --provider",
                self.address()
            ),
            Kind::NeedsResponses => "; pass --provider responses".into(),
            Kind::Effort => "; choose another --reasoning-effort, or leave it out".into(),
            Kind::Declined => "; choose another model, or pass --no-llm".into(),
            Kind::Oversized => "; set --max-reply-tokens, or choose another model".into(),
            Kind::WrongAddress => format!("; check --model, --base-url and --provider (now {})", self.address()),
            Kind::Unreachable => "; check --base-url, and that the server is running".into(),
            Kind::TimedOut => "; raise --model-timeout, or lower --concurrency".into(),
            Kind::NoTools => {
                "; choose a model that calls tools (vLLM needs --tool-call-parser), or pass --max-calls 0".into()
            }
            _ => String::new(),
        }
    }

    fn add_credentials(&mut self) -> Result<()> {
        if self.provider == Provider::Anthropic {
            self.headers.insert("anthropic-version", HeaderValue::from_static(anthropic::API_VERSION));
        }
        let Some(key) = read_key(&self.key_variable) else { return Ok(()) };
        match self.provider {
            Provider::Anthropic => self.add_secret_header("x-api-key", "", &key),
            Provider::Azure => self.add_secret_header("api-key", "", &key),
            _ => self.add_secret_header("authorization", "Bearer ", &key),
        }
    }

    fn add_secret_header(&mut self, name: &str, prefix: &str, secret: &str) -> Result<()> {
        let name = HeaderName::try_from(name).context("write a header as `Name: value`")?;
        let value = HeaderValue::try_from(format!("{prefix}{secret}"));
        let mut value = value.with_context(|| format!("the {name} header holds a character that no header can"))?;
        value.set_sensitive(true);
        self.headers.insert(name, value);
        self.secrets.push(secret.into());
        Ok(())
    }
}

fn read_key(variable: &str) -> Option<String> {
    std::env::var(variable).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty())
}
