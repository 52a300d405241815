//! Ranked and fuzzy questions, answered from the text index.

use super::{File, MemberId, Snapshot};
use crate::error::Result;
use crate::index::store::{Clause, TextField};
use crate::words;

/// A longer query is cut, to bound its cost.
const MOST_QUERY_WORDS: usize = 32;
const MOST_SIMILAR_NAMES: usize = 100;

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub member: MemberId,
    pub score: f64,
}

impl Snapshot {
    /// The members whose name, signature or Javadoc best match some words, best first.
    pub fn search(&self, query: &str, limit: usize) -> Result<Vec<Hit>> {
        let stems = words::stems(query);
        let mut identifiers: Vec<_> = words::identifiers(query).take(MOST_QUERY_WORDS).map(str::to_lowercase).collect();
        let whole_name_boost = 2.0 / identifiers.len().max(1) as f32;
        identifiers.push(identifiers.concat());
        identifiers.dedup();

        let whole_name = |term| Clause { field: TextField::Identifier, term, boost: whole_name_boost };
        let mut clauses = Vec::from_iter(identifiers.iter().map(String::as_str).map(whole_name));
        for (field, boost) in [(TextField::Name, 2.0), (TextField::Signature, 1.0), (TextField::Javadoc, 1.0)] {
            clauses.extend(stems.iter().take(MOST_QUERY_WORDS).map(|term| Clause { field, term, boost }));
        }

        let mut hits = Vec::new();
        for found in self.text.best_members(&clauses, self.counts.methods + self.counts.fields, limit)? {
            let Some(index) = found.member else { continue };
            hits.extend(self.files_with_content(found.content).map(|file| (found.score, file, index)));
        }
        let order = |a: &(f32, File, u32), b: &(f32, File, u32)| {
            b.0.total_cmp(&a.0).then_with(|| (a.1.path(), a.2).cmp(&(b.1.path(), b.2)))
        };
        // Thousands may tie for the last place.
        if hits.len() > limit {
            hits.select_nth_unstable_by(limit, order);
            hits.truncate(limit);
        }
        hits.sort_unstable_by(order);
        let id = |file: File, index| MemberId { file: file.id, index };
        Ok(hits.into_iter().map(|(score, file, index)| Hit { member: id(file, index), score: score.into() }).collect())
    }

    /// The files whose code best matches some stems, best first.
    pub fn files_about(&self, stems: &[String], limit: usize) -> Result<Vec<File<'_>>> {
        let clauses: Vec<_> = stems.iter().map(|term| Clause { field: TextField::Code, term, boost: 1.0 }).collect();
        let mut files = Vec::new();
        for found in self.text.best_files(&clauses, self.counts.files, limit)? {
            files.extend(self.files_with_content(found.content).map(|file| (found.score, file)));
        }
        files.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.path().cmp(b.1.path())));
        Ok(files.into_iter().take(limit).map(|(_, file)| file).collect())
    }

    /// The files whose code has all these identifiers, in path order.
    pub fn files_mentioning(&self, identifiers: &[&str]) -> Result<Vec<File<'_>>> {
        let contents = self.text.contents_mentioning(identifiers)?;
        let mut files: Vec<_> = contents.into_iter().flat_map(|content| self.files_with_content(content)).collect();
        files.sort_unstable_by_key(|file| file.path());
        Ok(files)
    }

    /// The lower-case names of members and types within two edits of a name (one, if it is short), nearest first.
    pub fn similar_names(&self, name: &str) -> Result<Vec<String>> {
        let name = name.to_lowercase();
        let mut names = self.text.names_near(&name)?;
        // The term dictionary remembers the names of deleted files until its segments merge.
        names.retain(|found| self.members_named(found).next().is_some() || self.types_named(found).next().is_some());
        names.sort_by_cached_key(|found| (strsim::osa_distance(found, &name), found.clone()));
        names.dedup();
        names.truncate(MOST_SIMILAR_NAMES);
        Ok(names)
    }
}
