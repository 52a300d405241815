//! The files as they are with some hunks undone, and that as a patch.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::history::{self, Before, Git, Hunk};

/// The content of each file that differs from today's. `None` if it is not there.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Undo(pub BTreeMap<String, Option<Vec<u8>>>);

impl Undo {
    /// `today` reads a file as it is now. Of two hunks that overlap, the lower is undone.
    pub fn of<'a>(hunks: impl Iterator<Item = &'a Hunk>, today: impl Fn(&str) -> Option<Vec<u8>>) -> Self {
        let mut hunks: Vec<_> = hunks.collect();
        hunks.sort_by_key(|hunk| (&hunk.path, std::cmp::Reverse((hunk.lines.start, hunk.lines.end))));
        let mut files = BTreeMap::new();
        for hunks in hunks.chunk_by(|a, b| a.path == b.path) {
            let (mut path, now) = (&hunks[0].path, today(&hunks[0].path));
            let mut content = now.as_ref().map(|bytes| with_old_lines(bytes, hunks));
            for hunk in hunks {
                match &hunk.before {
                    Before::NoFile => content = None,
                    Before::Deleted(old) | Before::Opaque(Some(old)) => content = Some(old.clone()),
                    Before::Path(old) if today(old).is_none() => {
                        files.entry(path.clone()).or_insert(None);
                        path = old;
                    }
                    _ => {}
                }
            }
            files.insert(path.clone(), content);
        }
        files.retain(|path, content| *content != today(path));
        Self(files)
    }

    /// For `git apply`, anywhere in the repository's checkout.
    pub fn patch(&self, repo: &Path) -> Result<Vec<u8>> {
        let (folder, prefix) =
            (tempfile::tempdir()?, Git::at(repo).text(&["rev-parse", "--show-prefix"]).unwrap_or_default());
        for (path, content) in &self.0 {
            for (side, content) in [("a", &fs::read(repo.join(path)).ok()), ("b", content)] {
                let file = folder.path().join(side).join(&prefix).join(path);
                fs::create_dir_all(file.parent().unwrap_or(&file))?;
                if let Some(content) = content {
                    fs::write(&file, content)?;
                    let _ = repo.join(path).metadata().and_then(|own| fs::set_permissions(&file, own.permissions()));
                }
            }
        }
        let arguments = ["diff", "--no-index", "--binary", "--no-prefix", "--no-renames", "a", "b"];
        let mut git = Git::at(folder.path()).command(&arguments);
        let output = git
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env_remove("GIT_EXTERNAL_DIFF")
            .output()?;
        ensure!(self.0.is_empty() || output.status.code() == Some(1), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(output.stdout)
    }
}

/// The hunks come last first. The old lines take the file's own line endings and encoding.
fn with_old_lines(bytes: &[u8], hunks: &[&Hunk]) -> Vec<u8> {
    let Some(text) = history::as_text(bytes) else { return bytes.into() };
    let lines = history::lines(&text);
    let is_crlf = lines.first().is_some_and(|line| line.ends_with(b"\r\n"));
    let (mut pieces, mut end) = (Vec::new(), lines.len());
    for hunk in hunks {
        let (Before::Lines(old), true) = (&hunk.before, hunk.lines.end as usize <= end) else { continue };
        pieces.extend(lines[hunk.lines.end as usize..end].iter().rev().map(|line| line.to_vec()));
        pieces.extend(history::lines(old).into_iter().rev().map(|line| match line.strip_suffix(b"\n") {
            Some(bare) if is_crlf && !bare.ends_with(b"\r") => [bare, b"\r\n"].concat(),
            _ => line.into(),
        }));
        end = hunk.lines.start as usize;
    }
    pieces.extend(lines[..end].iter().rev().map(|line| line.to_vec()));
    pieces.iter_mut().skip(1).filter(|line| !line.ends_with(b"\n")).for_each(|line| line.push(b'\n'));
    encoded_like(bytes, pieces.into_iter().rev().flatten().collect())
}

/// The reverse of `history::as_text`, for a changed text of this file.
pub fn encoded_like(file: &[u8], text: Vec<u8>) -> Vec<u8> {
    let units = || Vec::from_iter(format!("\u{feff}{}", String::from_utf8_lossy(&text)).encode_utf16());
    match file {
        [0xff, 0xfe, ..] => units().into_iter().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => units().into_iter().flat_map(u16::to_be_bytes).collect(),
        _ => text,
    }
}
