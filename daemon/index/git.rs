//! What Git tracks. It is read from Git's index file, since the daemon runs no command.

use std::fs;
use std::path::{Path, PathBuf};

use autofl::folders::checkout_of;

use super::store::Stamp;

/// An entry's times, inode, mode, owner and size, which come before its hash.
const STAT_BYTES: usize = 40;
const HAS_MORE_FLAGS: u8 = 0x40;

/// A checkout's own folder, and the one that all worktrees share. A worktree's `.git` is a file that leads to them.
fn folders(checkout: &Path) -> [PathBuf; 2] {
    let dot_git = checkout.join(".git");
    let first_line = |file: &Path| {
        let text = file.is_file().then(|| fs::read_to_string(file))?.ok()?;
        text.lines().next().map(str::to_owned)
    };
    let linked = first_line(&dot_git).and_then(|line| Some(checkout.join(line.strip_prefix("gitdir: ")?)));
    let own = linked.unwrap_or(dot_git);
    let shared = first_line(&own.join("commondir")).map_or_else(|| own.clone(), |line| own.join(line));
    [own, shared]
}

/// It changes whenever the index does, which Git writes as a new file each time.
pub fn stamp(checkout: &Path) -> Option<Stamp> {
    Some(Stamp::of(&fs::metadata(folders(checkout)[0].join("index")).ok()?))
}

/// The stamps of the ignore rules that apply to a repository from outside its watched folders, so that no event tells
/// of a change. A file that does not exist is left out.
pub fn outer_rules(root: &Path) -> Vec<Stamp> {
    let Some(checkout) = checkout_of(root) else { return Vec::new() };
    let above = root.ancestors().skip(1).take_while(|folder| folder.starts_with(checkout));
    let files = above.map(|folder| folder.join(".gitignore")).chain([folders(checkout)[1].join("info/exclude")]);
    files.filter_map(|file| Some(Stamp::of(&fs::metadata(file).ok()?))).collect()
}

/// Visits the path of each file and submodule, relative to the checkout. An index that cannot be read tracks nothing.
pub fn each_tracked(checkout: &Path, mut visit: impl FnMut(&str)) -> Option<()> {
    let [own, shared] = folders(checkout);
    let config = fs::read_to_string(shared.join("config")).unwrap_or_default().to_lowercase();
    let hash_bytes = if config.contains("objectformat = sha256") { 32 } else { 20 };
    let mut visit = |path: &[u8]| str::from_utf8(path).into_iter().filter(|it| !it.is_empty()).for_each(&mut visit);
    let index = fs::read(own.join("index")).ok()?;
    let extensions = each_path(&index, hash_bytes, &mut visit)?;

    // A split index keeps most entries in a shared file, and marks those that are gone.
    let (hash, marks) = extension(extensions, b"link")?.split_at_checked(hash_bytes)?;
    let name = String::from_iter(hash.iter().map(|byte| format!("{byte:02x}")));
    let base = fs::read(own.join(format!("sharedindex.{name}"))).ok()?;
    let mut is_gone = bits(marks);
    each_path(&base, hash_bytes, |path| {
        if is_gone.next() != Some(true) {
            visit(path);
        }
    })?;
    Some(())
}

/// Reads versions 2 to 4 of `gitformat-index`, and returns what follows the entries.
fn each_path(index: &[u8], hash_bytes: usize, mut visit: impl FnMut(&[u8])) -> Option<&[u8]> {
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
    Some(rest)
}

fn extension<'a>(mut rest: &'a [u8], wanted: &[u8; 4]) -> Option<&'a [u8]> {
    loop {
        let (header, after) = rest.split_first_chunk::<8>()?;
        let (data, next) = after.split_at_checked(u32::from_be_bytes(*header.last_chunk()?) as usize)?;
        if header.starts_with(wanted) {
            return Some(data);
        }
        rest = next;
    }
}

/// An EWAH bitmap. Each marker word stands for a run of equal words, and says how many plain ones follow.
fn bits(bitmap: &[u8]) -> impl Iterator<Item = bool> {
    let (header, rest) = bitmap.split_first_chunk::<8>().unwrap_or((&[0; 8], &[]));
    let mut plain_words = 0;
    let words = rest.as_chunks::<8>().0.iter().take(u64::from_be_bytes(*header) as u32 as usize);
    let words = words.map(|word| u64::from_be_bytes(*word)).flat_map(move |word| {
        if plain_words > 0 {
            plain_words -= 1;
            return std::iter::repeat_n(word, 1);
        }
        plain_words = word >> 33;
        std::iter::repeat_n(if word & 1 == 1 { u64::MAX } else { 0 }, (word >> 1) as u32 as usize)
    });
    words.flat_map(|word| (0..64).map(move |bit| word >> bit & 1 == 1))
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
            assert!(extension(&index[4..], b"aaaa").is_none_or(|data| data.len() < index.len()));
            assert_eq!(bits(&index[4..]).take(640).count() % 64, 0);
        }
    }
}
