//! The source files that Git tracks. They are read from its index file, since the daemon runs no command.

use std::fs;
use std::path::{Path, PathBuf};

use autofl::folders::checkout_of;

use super::outer_rules::git_folders;
use crate::index::store::Stamp;
use crate::languages;

/// An entry's times, inode, mode, owner and size, which come before its hash.
const STAT_BYTES: usize = 40;
const HAS_MORE_FLAGS: u8 = 0x40;

#[derive(Default)]
pub struct Tracked {
    stamp: Option<Stamp>,
    /// Relative to the repository, and sorted.
    paths: Vec<String>,
}

impl Tracked {
    /// Reads the index again if it has changed, and gives the paths that came or went.
    pub fn refresh(&mut self, root: &Path) -> Vec<String> {
        let Some(checkout) = checkout_of(root) else { return std::mem::take(self).paths };
        let [own, shared] = git_folders(checkout);
        let stamp = fs::metadata(own.join("index")).ok().map(|metadata| Stamp::of(&metadata));
        if stamp == self.stamp {
            return Vec::new();
        }
        let config = fs::read_to_string(shared.join("config")).unwrap_or_default().to_lowercase();
        let hash_bytes = if config.contains("objectformat = sha256") { 32 } else { 20 };
        let below = root.strip_prefix(checkout).unwrap_or(root);
        let mut paths = Vec::new();
        for bytes in index_files(&own).filter_map(|file| fs::read(file).ok()) {
            each_path(&bytes, hash_bytes, |path| {
                let source = str::from_utf8(path).ok().map(Path::new).filter(|path| languages::of_file(path).is_some());
                paths.extend(source.and_then(|path| Some(path.strip_prefix(below).ok()?.to_str()?.to_owned())));
            });
        }
        paths.sort_unstable();
        paths.dedup();
        let old = std::mem::replace(self, Self { stamp, paths }).paths;
        let only_in =
            |a: &[String], b: &[String]| Vec::from_iter(a.iter().filter(|it| b.binary_search(it).is_err()).cloned());
        [only_in(&old, &self.paths), only_in(&self.paths, &old)].concat()
    }

    /// Those that are this path or lie under it.
    pub fn under<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a String> {
        let from_here = &self.paths[self.paths.partition_point(|other| other.as_str() < path)..];
        from_here.iter().take_while(move |it| it.starts_with(path)).filter(move |it| Path::new(it).starts_with(path))
    }
}

/// A split index keeps most entries in a shared file.
fn index_files(git: &Path) -> impl Iterator<Item = PathBuf> {
    let is_index = |name: &str| name == "index" || name.starts_with("sharedindex.");
    let entries = git.read_dir().into_iter().flatten().flatten();
    entries
        .filter(move |entry| entry.file_name().to_str().is_some_and(is_index))
        .map(|entry| entry.path())
        .filter(|it| it.is_file())
}

/// Reads versions 2 to 4 of `gitformat-index`, as far as the bytes make sense.
fn each_path(index: &[u8], hash_bytes: usize, mut visit: impl FnMut(&[u8])) -> Option<()> {
    let (header, mut rest) = index.strip_prefix(b"DIRC")?.split_first_chunk::<8>()?;
    let (is_compressed, mut path) = (header[3] == 4, Vec::new());
    for _ in 0..u32::from_be_bytes(*header.last_chunk()?) {
        let flags = STAT_BYTES + hash_bytes;
        let mut at = flags + if rest.get(flags)? & HAS_MORE_FLAGS == 0 { 2 } else { 4 };
        // Version 4 says how much to drop from the end of the path before.
        let mut dropped = if is_compressed { 0 } else { path.len() };
        for &byte in rest.get(at..)?.iter().take_while(|_| is_compressed) {
            (dropped, at) = (dropped.checked_add(usize::from(byte & 0x7f))?, at + 1);
            if byte < 0x80 {
                break;
            }
            dropped = dropped.checked_add(1)?.checked_mul(0x80)?;
        }
        let end = at + memchr::memchr(0, rest.get(at..)?)?;
        path.truncate(path.len().checked_sub(dropped)?);
        path.extend(&rest[at..end]);
        visit(&path);
        rest = rest.get(if is_compressed { end + 1 } else { (end + 1).next_multiple_of(8) }..)?;
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_give_paths_no_longer_than_themselves() {
        let mut random = fastrand::Rng::with_seed(11);
        for _ in 0..3000 {
            let mut index = [b"DIRC\0\0\0", &[random.u8(2..5)][..], b"\xff\xff\xff\xff"].concat();
            index.extend((0..random.usize(..400)).map(|_| random.choice([0, 0, 1, b'a', 0x40, 0xff]).unwrap()));
            let end = each_path(&index, 20, |path| assert!(path.len() < index.len()));
            assert_eq!(end, None);
        }
    }
}
