//! Loads a file's text from its snapshot, and keeps the most recently read texts in memory.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use super::File;
use crate::cache::ContentCache;
use crate::error::Result;
use crate::java::source::Source;

static RECENT: LazyLock<ContentCache<Source>> = LazyLock::new(|| ContentCache::new(32 << 20));

pub fn load(file: File) -> Result<Arc<Source>> {
    RECENT.get_or_make(file.hash(), || {
        let text = file.snapshot.text.source(file.entry.content, file.hash())?;
        let bytes = text.len();
        Ok((Source::new(text), bytes))
    })
}

/// Far cheaper than `load` for a large file that is not in memory.
pub fn excerpt(file: File, bytes: &Range<u32>) -> Result<String> {
    match RECENT.get(file.hash()) {
        Some(source) => Ok(source.slice(bytes).into()),
        None => file.snapshot.text.excerpt(file.entry.content, bytes.clone()),
    }
}
