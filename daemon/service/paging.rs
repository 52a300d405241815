//! Cuts long lists into pages. A token is the number of items already sent.

use autofl::v1 as api;

use crate::error::{Error, Result};

pub const DEFAULT_SIZE: usize = 100;
pub const MAX_SIZE: usize = 1_000;
/// A page ends early once its items take this much, which leaves room for the rest of the answer.
const MAX_BYTES: usize = 2 << 20;

/// The part of a list that a call asks for.
#[derive(Clone, Copy)]
pub struct Window {
    pub start: usize,
    pub size: usize,
}

impl Window {
    pub fn of(page: Option<api::Page>, default_size: usize) -> Result<Self> {
        let api::Page { size, token } = page.unwrap_or_default();
        let start = if token.is_empty() { Ok(0) } else { token.parse::<u32>() };
        let start =
            start.map_err(|_| Error::Invalid("the page token is not a next_page_token of this daemon".into()))?;
        Ok(Self { start: start as usize, size: if size == 0 { default_size } else { MAX_SIZE.min(size as usize) } })
    }

    /// Converts the items in the window, and gives the next page's token.
    pub fn cut<T, M: prost::Message>(
        self,
        items: impl IntoIterator<Item = T>,
        mut convert: impl FnMut(T) -> Result<M>,
    ) -> Result<(Vec<M>, String)> {
        let (mut page, mut bytes) = (Vec::new(), 0);
        for item in items.into_iter().skip(self.start) {
            if page.len() == self.size || bytes > MAX_BYTES {
                let token = (self.start + page.len()).to_string();
                return Ok((page, token));
            }
            let message = convert(item)?;
            bytes += message.encoded_len();
            page.push(message);
        }
        Ok((page, String::new()))
    }
}
