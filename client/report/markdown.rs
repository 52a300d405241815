//! The report for a pull request or a job summary. Untrusted text is in code spans and blocks, where it can hold no
//! link, image or mention.

use std::path::Path;

use super::wording::{IF_IT_WAS_RED, SUSPECTS_WITH_CODE, wrap};
use super::{Report, Suspect};
use crate::templates::{fenced, longest_backtick_run};
use crate::terminal::{one_line, plain};

const MOST_LINKS: usize = 10;

/// What is not needed to act is folded away.
pub fn render(report: &Report) -> String {
    let mut blocks = vec![format!("## AutoFL: {}", report.headline().to_lowercase())];
    blocks.extend(report.answer().map(|answer| format!("**{answer}**")));
    blocks.extend(report.advice.as_deref().map(escaped));
    for proof in &report.proofs {
        blocks.extend([format!("### {}", proof.heading()), escaped(&proof.summary)]);
        let places = proof.undo.iter().chain(proof.conditions.iter().flat_map(|it| &it.place)).take(MOST_LINKS);
        let links = Vec::from_iter(places.map(|it| link(report, &it.path, it.start_line)));
        blocks.extend(Some(links.join(", ")).filter(|it| !it.is_empty()));
        blocks.extend(proof.diff.as_ref().map(|diff| fenced(&plain(diff), "diff")));
        blocks.extend(Some(proof.remarks()).filter(|it| !it.is_empty()).map(|remarks| prose(&remarks.join("\n"))));
        blocks
            .extend(proof.reproduce.as_ref().map(|command| format!("To see it:\n\n{}", fenced(&plain(command), "sh"))));
    }
    blocks.extend(report.undo_command().map(|command| format!("To undo it: {}", code(&command))));
    if !report.proofs.is_empty() {
        blocks.push("### Failures".into());
    }
    blocks.extend(failures(report));
    let mut folded = Vec::new();
    if report.failures.is_empty() {
        blocks.push(escaped(IF_IT_WAS_RED));
    } else if report.is_told_by_verdicts() {
        blocks.extend(commentary(report));
    } else {
        let mut detailed = report.listed_suspects().iter().take(SUSPECTS_WITH_CODE as usize).enumerate();
        blocks.push(format!("### {}", report.suspects_heading()));
        blocks.extend(detailed.next().into_iter().flat_map(|first| details(report, first)));
        blocks.extend(commentary(report));
        if report.proofs.is_empty() {
            blocks.push("To show the cause by experiment: `autofl-client locate --prove`".into());
        }
        folded
            .extend(table(report).into_iter().chain(detailed.flat_map(|it| details(report, it))).chain(groups(report)));
        folded.push(escaped(&format!("{} {}", report.basis(), report.change.summary)));
    }
    if !report.warnings.is_empty() {
        folded.extend(["### Warnings".into(), prose(&report.warnings.join("\n"))]);
    }
    blocks.extend(
        (!folded.is_empty())
            .then(|| format!("<details><summary>More</summary>\n\n{}\n\n</details>", folded.join("\n\n"))),
    );
    blocks.join("\n\n") + "\n"
}

/// To the commit that CI has checked out, and elsewhere relative to the checkout.
fn link(report: &Report, path: &str, line: u32) -> String {
    let variable =
        |name: &str| std::env::var(name).ok().filter(|it| !it.is_empty() && !it.contains([' ', '(', ')', '\n']));
    let of_github = || {
        Some(format!(
            "{}/{}/blob/{}/",
            variable("GITHUB_SERVER_URL")?,
            variable("GITHUB_REPOSITORY")?,
            variable("GITHUB_SHA")?
        ))
    };
    let of_gitlab = || Some(format!("{}/-/blob/{}/", variable("CI_PROJECT_URL")?, variable("CI_COMMIT_SHA")?));
    let (start, name) = (of_github().or_else(of_gitlab).unwrap_or_default(), path.rsplit('/').next().unwrap_or(path));
    format!("[{}]({start}{}#L{line})", code(&format!("{name}:{line}")), report.encoded(path))
}

fn commentary(report: &Report) -> impl Iterator<Item = String> {
    report.commentary().flat_map(|(heading, text)| [format!("### {heading}"), prose(text)])
}

fn failures(report: &Report) -> Option<String> {
    let shown = report.leading_failures();
    let mut items: Vec<_> =
        shown.map(|failure| format!("- {}: {}", code(&failure.title()), code(&failure.summary()))).collect();
    if let more @ 1.. = report.failures.len() - items.len() {
        items.push(format!("- and {more} more"));
    }
    items.extend(report.flaky_names().map(|names| format!("- Flaky, passed on a retry: {}", code(&names))));
    (!items.is_empty()).then(|| items.join("\n"))
}

fn table(report: &Report) -> Option<String> {
    let cell = |text: &str| code(text).replace('|', "\\|");
    let row = |(place, suspect): (usize, &Suspect)| {
        let changed = if suspect.changed { " (changed)" } else { "" };
        let (method, score) = (cell(&suspect.title()), escaped(&report.score_of(suspect)));
        format!("\n| {} | {method}{changed} | {} | {score} |", place + 1, cell(&suspect.place(Path::new(""))))
    };
    let rows: String = report.listed_suspects().iter().enumerate().map(row).collect();
    (!rows.is_empty()).then(|| format!("| # | Suspect | Where | Score |\n|--:|---|---|--:|{rows}"))
}

fn details(report: &Report, (place, suspect): (usize, &Suspect)) -> impl Iterator<Item = String> + use<> {
    let heading = format!("#### {}. {}", place + 1, code(&suspect.title()));
    let origin = suspect.origin().into_iter().map(|line| code(&line));
    let reasons: Vec<_> =
        origin.chain(suspect.reasons.iter().map(|it| escaped(it))).map(|line| format!("- {line}")).collect();
    let lines: Vec<_> = suspect.excerpt().iter().map(|line| suspect.numbered(line.as_ref())).collect();
    let language = if suspect.is_source() { "java" } else { "text" };
    let source = match &suspect.diff {
        Some(diff) => fenced(&plain(diff), "diff"),
        None if lines.is_empty() => String::new(),
        None => fenced(&plain(&lines.join("\n")), language),
    };
    [heading, link(report, &suspect.path, suspect.line()), reasons.join("\n"), source]
        .into_iter()
        .filter(|block| !block.is_empty())
}

fn groups(report: &Report) -> Option<String> {
    let items = report.shown_groups().iter().filter_map(|group| {
        let suspect = group.ranking.first()?;
        let (members, method) = (code(&report.members_of(group)), code(&suspect.method.signature));
        Some(format!("\n- {members}: {method} at {}", code(&suspect.place(Path::new("")))))
    });
    let items: String = items.collect();
    (!items.is_empty()).then(|| format!("### {}\n{items}", report.groups_heading()))
}

fn code(text: &str) -> String {
    let text = one_line(text);
    let ticks = "`".repeat(longest_backtick_run(&text) + 1);
    let padding = if text.contains('`') || text.is_empty() { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

fn prose(text: &str) -> String {
    fenced(&wrap(&plain(text)), "text")
}

/// For the daemon's own sentences, which may quote a name.
fn escaped(text: &str) -> String {
    let escape = |character| match character {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '|' | '~' | '$' | '#' => format!("\\{character}"),
        ':' | '.' if text.contains("://") || text.contains("www.") => format!("{character}\u{2060}"),
        '@' => "@\u{2060}".into(),
        other => other.into(),
    };
    one_line(text).chars().map(escape).collect()
}
