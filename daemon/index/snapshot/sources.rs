//! Loads a file's text from its snapshot, and keeps the most recently read texts in memory.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use super::FileEntry;
use crate::cache::ContentCache;
use crate::error::Result;
use crate::index::store::TextReader;
use crate::languages::facts::SourceText;

static RECENT: LazyLock<ContentCache<SourceText>> = LazyLock::new(|| ContentCache::new(32 << 20));

pub fn load(store: &TextReader, file: &FileEntry) -> Result<Arc<SourceText>> {
    RECENT.get_or_make(file.symbols.text_hash, || {
        let text = store.source(file.content, file.symbols.text_hash)?;
        let bytes = text.len();
        Ok((SourceText::new(text), bytes))
    })
}

/// Far cheaper than `load` for a large file that is not in memory.
pub fn excerpt(store: &TextReader, file: &FileEntry, bytes: &Range<u32>) -> Result<String> {
    match RECENT.get(file.symbols.text_hash) {
        Some(source) => Ok(source.slice(bytes).into()),
        None => store.excerpt(file.content, bytes.clone()),
    }
}
