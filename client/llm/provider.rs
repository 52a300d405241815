//! The providers, their hosts and their defaults.

use reqwest::Url;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    /// OpenAI, or any server that imitates it, such as vLLM and llama.cpp
    Openai,
    /// OpenAI's Responses API, at any host
    Responses,
    /// Anthropic's Messages API
    Anthropic,
    /// Azure OpenAI
    Azure,
    /// Gemini's OpenAI-compatible API
    Gemini,
    /// Ollama's own API, which can widen the context window
    Ollama,
}

impl Provider {
    pub fn serving(model: &str) -> Self {
        match model {
            _ if model.starts_with("claude") => Self::Anthropic,
            _ if model.starts_with("gemini") => Self::Gemini,
            _ => Self::Openai,
        }
    }

    /// Ollama allocates the whole window, so it is kept to what a laptop holds.
    pub(super) fn default_context_tokens(self) -> u64 {
        if self == Self::Ollama { 16_384 } else { 65_536 }
    }

    pub(super) fn default_url(self) -> Option<&'static str> {
        match self {
            Self::Openai | Self::Responses => Some("https://api.openai.com/v1"),
            Self::Anthropic => Some("https://api.anthropic.com"),
            Self::Gemini => Some("https://generativelanguage.googleapis.com/v1beta/openai"),
            Self::Ollama => Some("http://localhost:11434"),
            Self::Azure => None,
        }
    }

    /// The provider that owns the URL's host, and the variable in which its users keep their key.
    pub(super) fn owning(url: &Url) -> Option<(Self, &'static str)> {
        match url.host_str()? {
            "api.openai.com" => Some((Self::Openai, "OPENAI_API_KEY")),
            "api.anthropic.com" => Some((Self::Anthropic, "ANTHROPIC_API_KEY")),
            "generativelanguage.googleapis.com" => Some((Self::Gemini, "GEMINI_API_KEY")),
            host if [".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com"]
                .iter()
                .any(|domain| host.ends_with(domain)) =>
            {
                Some((Self::Azure, "AZURE_OPENAI_API_KEY"))
            }
            _ => None,
        }
    }
}
