//! A change as the daemon is sent it.

use autofl::text::decode;
use autofl::v1::{self, FileHunks, HunkKind};

use super::{Before, Change, Hunk, hunk};

/// A request holds 4 MiB, and reports take up to half.
const MOST_TEXT_BYTES: usize = 1 << 20;
const MOST_BYTES_A_HUNK: usize = 32 << 10;

impl Change {
    /// The hunks keep their order, so the daemon's numbers for them are their places here.
    pub fn files(&self) -> Vec<FileHunks> {
        let room = self.room_for_each();
        let file = |hunks: &[Hunk]| FileHunks {
            path: hunks[0].path.clone(),

            hunks: hunks.iter().map(|hunk| message(hunk, room)).collect(),
        };
        self.hunks.chunk_by(|a, b| a.path == b.path).map(file).collect()
    }

    /// The most bytes of old text that one hunk may have, so that all fit.
    fn room_for_each(&self) -> usize {
        let texts = self.hunks.iter().flat_map(|hunk| [removed(hunk), hunk.overwritten.as_deref().unwrap_or_default()]);
        let sizes: Vec<_> = texts.map(<[u8]>::len).collect();
        let fits = |room: &usize| sizes.iter().map(|size| size.min(room)).sum::<usize>() <= MOST_TEXT_BYTES;
        std::iter::successors(Some(MOST_BYTES_A_HUNK), |room| Some(room / 2)).find(fits).unwrap_or(0)
    }

    pub(super) fn warn_of_cut_text(&mut self) {
        let room = self.room_for_each();
        if room < MOST_BYTES_A_HUNK {
            self.cut_down(&format!("over 1 MiB of old text, so only the first {room} bytes of each hunk are compared"));
        }
    }
}

fn removed(hunk: &Hunk) -> &[u8] {
    match &hunk.before {
        Before::Lines(text) | Before::Deleted(text) => text,
        _ => &[],
    }
}

fn message(hunk: &Hunk, room: usize) -> v1::Hunk {
    let text = |bytes: &[u8]| decode(&hunk::as_text(&bytes[..bytes.len().min(room)]).unwrap_or_default());
    let (kind, removed) = match &hunk.before {
        Before::Lines(old) => (HunkKind::Unspecified, text(old)),
        Before::NoFile if !hunk.lines.is_empty() => (HunkKind::Unspecified, String::new()),
        Before::Deleted(old) => (HunkKind::Deleted, text(old)),
        Before::Path(old) => (HunkKind::Renamed, old.clone()),
        Before::NoFile | Before::Opaque => (HunkKind::Opaque, String::new()),
    };
    let added = hunk.overwritten.as_deref().filter(|_| !removed.is_empty()).map(text);
    let (start, count) = (hunk.lines.start + 1, hunk.lines.len() as u32);
    v1::Hunk { kind: kind.into(), start, count, removed, added, commit: hunk.commit }
}
