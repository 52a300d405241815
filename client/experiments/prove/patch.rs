//! The patch that undoes what is proven.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::{Context, Result};
use autofl::secrets::masked;
use autofl::text::{decode, some_of};

use crate::experiments::verdicts::Verdicts;
use crate::history;
use crate::proof::{Edit, Finding, Note, edits_of};
use crate::trials::Trials;

/// CI systems set one of these, and what a job writes there is often published.
const CI_VARIABLES: [&str; 4] = ["CI", "JENKINS_URL", "TF_BUILD", "TEAMCITY_VERSION"];

/// Verdicts that hold only the patch. It is also saved, so that it can be applied with no second proof.
pub fn undoing(findings: &[Finding], trials: &Trials) -> Result<Verdicts> {
    let edits = &edits_of(findings.iter().flat_map(|finding| finding.undo_in_patch()));
    let file = trials.logs.join("undo.patch");
    let _ = fs::remove_file(&file);
    if edits.is_empty() {
        return Ok(Verdicts::default());
    }
    let mut stale = Vec::new();
    for note in findings.iter().flat_map(|finding| &finding.notes) {
        if let Note::StaleFiles(files) = note {
            stale.extend_from_slice(files);
        }
    }
    let patch = trials.snapshot.patch(edits, &stale)?;
    save(&file, &patch)?;

    let mut verdicts = Verdicts { patch, saved_patch: Some(file.clone()), ..Verdicts::default() };
    let is_in_ci = CI_VARIABLES.iter().any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()));
    let private =
        if is_in_ci { private_files(&[&edits[..], &stale].concat(), &verdicts.patch, trials) } else { Vec::new() };
    if !private.is_empty() {
        verdicts.patch.clear();
        verdicts.warnings.push(format!(
            "the patch shows a secret or untracked text of {}, so in CI it is written only to {}",
            some_of(private),
            file.display()
        ));
    }
    Ok(verdicts)
}

/// For its owner alone, since it is not masked.
pub fn save(file: &Path, patch: &[u8]) -> Result<()> {
    let _ = fs::remove_file(file);
    let saved = File::options().write(true).create_new(true).mode(0o600).open(file);
    saved.and_then(|mut saved| saved.write_all(patch)).with_context(|| format!("cannot write {}", file.display()))
}

/// The files of which the patch has a line that a report would hide.
fn private_files(edits: &[Edit], patch: &[u8], trials: &Trials) -> Vec<String> {
    let (snapshot, patch) = (&trials.snapshot, decode(patch));
    let shown: HashSet<_> = patch.lines().filter_map(|line| line.get(1..)).collect();
    let mut edited = snapshot.edited(edits);
    edited.retain(|path, _| !trials.real.sources.has(path));
    let tracked = history::tracked(&snapshot.original, edited.keys().map(String::as_str));
    edited.retain(|path, old| {
        let now = snapshot.file(path);
        let is_untracked = now.is_some() && !tracked.contains(path);
        let mut texts = [now, old.take()].into_iter().flatten().map(|file| decode(&file.content));
        is_untracked
            || texts.any(|text| text.lines().zip(masked(&text).lines()).any(|(a, b)| a != b && shown.contains(a)))
    });
    edited.into_keys().collect()
}
