//! The report for a terminal.

use std::path::PathBuf;

use console::Style;

use super::wording::{FAILURES_SHOWN, IF_IT_WAS_RED, SUSPECTS_WITH_CODE, wrap};
use super::{Report, Suspect};
use crate::terminal::{in_line, one_line, plain};

/// More would push the suspects off the screen.
const GROUPS_SHOWN: usize = 3;
const SUSPECTS_PER_GROUP: usize = 3;

/// Where a report will be read.
#[derive(Default)]
pub struct View {
    /// Makes the repository's paths open from the reader's directory.
    pub path_prefix: PathBuf,
    pub colour: bool,
}

pub fn render(report: &Report, view: &View) -> String {
    let mut page = Page { report, view, text: String::new() };
    if let Some(answer) = report.answer() {
        page.line(0, Style::new().bold(), &(answer + "\n\n"));
    }
    if let Some(advice) = &report.advice {
        page.line(0, Style::new().yellow().bold(), &(wrap(advice) + "\n\n"));
    }
    page.proofs();
    page.failures();
    if report.failures.is_empty() {
        page.line(2, Style::new(), &wrap(IF_IT_WAS_RED));
    } else if report.is_told_by_verdicts() {
        page.commentary();
    } else {
        page.suspects();
        page.groups();
        page.commentary();
        page.text += "\n";
        page.line(0, Style::new().dim(), &report.basis());
        page.line(0, Style::new().dim(), &report.change.summary);
    }
    for warning in &report.warnings {
        page.line(0, Style::new().yellow(), &format!("warning: {}", one_line(warning)));
    }
    page.text
}

struct Page<'a> {
    report: &'a Report,
    view: &'a View,
    text: String,
}

impl Page<'_> {
    /// All text passes through here, and so loses its control codes.
    fn line(&mut self, indent: usize, style: Style, text: &str) {
        let style = style.force_styling(self.view.colour);
        for line in plain(text).lines() {
            let indent = if line.is_empty() { 0 } else { indent };
            self.text += &format!("{:indent$}{}\n", "", style.apply_to(line));
        }
    }

    fn heading(&mut self, text: &str) {
        self.text += "\n";
        self.line(0, Style::new().bold().underlined(), text);
    }

    /// Counts the items of a list that were not shown.
    fn rest(&mut self, all: usize, shown: usize) {
        if all > shown {
            self.line(2, Style::new().dim(), &format!("and {} more", all - shown));
        }
    }

    fn proofs(&mut self) {
        for proof in &self.report.proofs {
            self.line(0, Style::new().bold().underlined(), proof.heading());
            self.line(2, Style::new().bold(), &wrap(&one_line(&proof.summary)));
            self.diff(2, proof.diff.as_deref().unwrap_or_default());
            proof.remarks().iter().for_each(|remark| self.line(2, Style::new(), &wrap(remark)));
            if let Some(command) = &proof.reproduce {
                self.line(2, Style::new().bold(), &format!("To see it: {}", in_line(command)));
            }
            self.text += "\n";
        }
        if let Some(command) = self.report.undo_command() {
            self.line(0, Style::new().bold(), &format!("To undo it: {}\n\n", in_line(&command)));
        }
    }

    fn failures(&mut self) {
        let failures = &self.report.failures;
        self.line(0, Style::new().bold().underlined(), &self.report.headline());
        for failure in self.report.leading_failures() {
            self.line(2, Style::new().red(), &one_line(&failure.title()));
            self.line(4, Style::new(), &failure.summary());
        }
        self.rest(failures.len(), FAILURES_SHOWN);
        if let Some(names) = self.report.flaky_names() {
            self.line(2, Style::new().yellow(), &format!("Flaky, passed on a retry: {names}"));
        }
    }

    fn suspects(&mut self) {
        self.heading(&self.report.suspects_heading());
        let width = self.report.listed_suspects().len().to_string().len().max(2);
        for (place, suspect) in self.report.listed_suspects().iter().enumerate() {
            let detailed = place < SUSPECTS_WITH_CODE as usize;
            let changed = if suspect.changed { "  [changed]" } else { "" };
            let (signature, score) = (suspect.title(), self.report.score_of(suspect));
            let style = if detailed { Style::new().bold() } else { Style::new() };
            self.line(0, style, &format!("{:width$}. {signature}  {score}{changed}", place + 1));
            self.line(width + 2, Style::new().cyan(), &suspect.place(&self.view.path_prefix));
            if detailed {
                self.details(suspect, width + 2);
                self.text += if place + 1 < self.report.listed_suspects().len() { "\n" } else { "" };
            }
        }
    }

    fn details(&mut self, suspect: &Suspect, indent: usize) {
        suspect.origin().iter().for_each(|line| self.line(indent, Style::new(), line));
        for reason in &suspect.reasons {
            self.line(indent, Style::new(), &format!("- {}", one_line(reason)));
        }
        if let Some(diff) = &suspect.diff {
            return self.diff(indent, diff);
        }
        for line in suspect.excerpt() {
            let in_focus = line.as_ref().is_some_and(|line| suspect.focus_lines.contains(&line.number));
            let style = if in_focus { Style::new().yellow() } else { Style::new().dim() };
            self.line(indent, style, &suspect.numbered(line.as_ref()));
        }
    }

    fn diff(&mut self, indent: usize, diff: &str) {
        for line in diff.lines() {
            let style = match line.bytes().next() {
                Some(b'-') => Style::new().red(),
                Some(b'+') => Style::new().green(),
                _ => Style::new().dim(),
            };
            self.line(indent, style, line);
        }
    }

    fn groups(&mut self) {
        if self.report.shown_groups().is_empty() {
            return;
        }
        self.heading(&self.report.groups_heading());
        for group in self.report.shown_groups().iter().take(GROUPS_SHOWN) {
            self.line(2, Style::new().red(), &one_line(&self.report.members_of(group)));
            for suspect in group.ranking.iter().take(SUSPECTS_PER_GROUP) {
                let place = suspect.place(&self.view.path_prefix);
                self.line(4, Style::new(), &format!("{}  {place}", suspect.method.signature));
            }
        }
        self.rest(self.report.shown_groups().len(), GROUPS_SHOWN);
    }

    fn commentary(&mut self) {
        for (heading, text) in self.report.commentary() {
            self.heading(&heading);
            self.line(2, Style::new(), &wrap(text));
        }
    }
}
