//! Which API a base URL leads to, and at what path.

use reqwest::Url;

use super::{Dialect, Provider, anthropic, ollama, openai, responses};

const AZURE_DEPLOYMENTS: &str = "/openai/deployments/";
const AZURE_V1: &str = "/openai/v1";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Api {
    ChatCompletions,
    Responses,
    Messages,
    OllamaChat,
}

impl Api {
    /// `owner` is the provider whose host the URL names.
    pub fn choose(provider: Provider, owner: Option<Provider>, base: &Url) -> Self {
        let path = base.path().trim_end_matches('/');
        match (provider, owner) {
            (Provider::Anthropic, _) => Self::Messages,
            (Provider::Ollama, _) => Self::OllamaChat,
            (Provider::Responses, _) => Self::Responses,
            _ if path.ends_with("/responses") => Self::Responses,
            (_, Some(Provider::Openai)) if !path.ends_with("/chat/completions") => Self::Responses,
            // Azure's other paths, a deployment's among them, have no Responses API.
            (_, Some(Provider::Azure)) if path.is_empty() || path.ends_with(AZURE_V1) => Self::Responses,
            _ => Self::ChatCompletions,
        }
    }

    pub(super) fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::ChatCompletions => &openai::ChatCompletions,
            Self::Responses => &responses::Responses,
            Self::Messages => &anthropic::Messages,
            Self::OllamaChat => &ollama::Chat,
        }
    }

    /// Users give a server's root, its versioned path or the whole address. Any query is kept.
    pub fn url(self, provider: Provider, mut url: Url) -> Url {
        let base = url.path().trim_end_matches('/').to_owned();
        let without = |ends: &[&str]| ends.iter().fold(&*base, |path, end| path.strip_suffix(end).unwrap_or(path));
        let versioned = match provider {
            Provider::Azure if base.is_empty() => AZURE_V1,
            _ if base.is_empty() => "/v1",
            _ => without(&["/chat/completions", "/responses"]),
        };
        let path = match (self, base.split_once(AZURE_DEPLOYMENTS)) {
            (Self::Messages, _) => format!("{}/v1/messages", without(&["/messages", "/v1"])),
            (Self::OllamaChat, _) => format!("{}/api/chat", without(&["/chat", "/api", "/v1"])),
            (Self::ChatCompletions, _) => format!("{versioned}/chat/completions"),
            (Self::Responses, None) => format!("{versioned}/responses"),
            (Self::Responses, Some((resource, _))) => {
                drop_api_version(&mut url);
                format!("{resource}{AZURE_V1}/responses")
            }
        };
        url.set_path(&path);
        url
    }
}

pub fn is_azure_deployment(url: &Url) -> bool {
    url.path().contains(AZURE_DEPLOYMENTS)
}

/// A deployment's dated version means nothing under `/openai/v1`.
fn drop_api_version(url: &mut Url) {
    let pairs = url.query().unwrap_or_default().split('&');
    let query = pairs.filter(|pair| !pair.starts_with("api-version=")).collect::<Vec<_>>().join("&");
    url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
}
