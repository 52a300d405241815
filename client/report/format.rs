//! The formats, and the files that they go to.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use super::text::View;
use super::{Detailed, Report, html, markdown, sarif, text, wording};
use crate::terminal;

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Markdown,
    Sarif,
    Html,
    /// What undoes the causes that --prove has shown, or else the patch that --try-patches found, for `git apply`
    Patch,
}

impl Format {
    pub fn render(self, report: &Report, view: &View) -> Result<Vec<u8>> {
        let text = match self {
            Self::Patch => return Ok(report.patch.clone()),
            Self::Text => Ok(text::render(report, view)),
            Self::Json => terminal::json(report),
            Self::Markdown => Ok(markdown::render(report)),
            Self::Sarif => terminal::json(&sarif::log(report)),
            Self::Html => html::render(report),
        };
        text.map(String::into_bytes)
    }

    /// What this format shows in full.
    pub fn detailed(self) -> Detailed {
        match self {
            Self::Text | Self::Markdown => Detailed { suspects: wording::SUSPECTS_WITH_CODE, failures: 0 },
            Self::Json | Self::Sarif | Self::Patch => Detailed::default(),
            Self::Html => html::DETAILED,
        }
    }

    fn of_file(file: &Path) -> Option<Self> {
        match file.extension()?.to_str()?.to_lowercase().as_str() {
            "txt" => Some(Self::Text),
            "md" => Some(Self::Markdown),
            "diff" => Some(Self::Patch),
            "htm" => Some(Self::Html),
            other => Self::from_str(other, true).ok(),
        }
    }
}

/// A file to write: `FORMAT=FILE`, or a file whose extension tells the format.
#[derive(Clone, Debug)]
pub struct Output {
    pub format: Format,
    pub(super) file: PathBuf,
}

impl FromStr for Output {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let named = text.split_once('=').and_then(|(format, file)| Some((Format::from_str(format, true).ok()?, file)));
        let (format, file) = named
            .or_else(|| Some((Format::of_file(Path::new(text))?, text)))
            .ok_or("end it in .txt, .json, .md, .sarif, .html or .patch, or write FORMAT=FILE")?;
        Ok(Self { format, file: file.into() })
    }
}

impl Output {
    /// Makes the file's folder, so that a bad path is found before a model is paid.
    pub fn prepare(&self) -> Result<()> {
        ensure!(!self.file.is_dir(), "--output {} is a folder; name a file", self.file.display());
        let folder = self.file.parent().context("--output needs a file's name")?;
        std::fs::create_dir_all(folder).with_context(|| format!("cannot create the folder of {}", self.file.display()))
    }

    pub fn write(&self, report: &Report) -> Result<()> {
        let text = self.format.render(report, &View::default())?;
        autofl::saving::save(&self.file, &text[..]).with_context(|| format!("cannot write {}", self.file.display()))
    }
}
