//! One committed state of a repository's tantivy index.
//!
//! Scores are summed here from the postings. Tantivy's own BM25 counts deleted documents, so an edited index would
//! rank differently from a fresh one.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use levenshtein_automata::{DFA, Distance, LevenshteinAutomatonBuilder, SINK_STATE};
use rustc_hash::FxHashSet;
use tantivy::columnar::ColumnValues;
use tantivy::schema::{IndexRecordOption, Value};
use tantivy::{DocAddress, DocId, Index, ReloadPolicy, Searcher, TantivyDocument, Term};

use super::documents::{CONTENT, FIELDS, ORDINAL, TextField};
use crate::error::{Error, Result};

/// A name of up to this many bytes may have one typo; a longer one, two.
const SHORT_NAME: usize = 5;
const LONGEST_FUZZY_NAME: usize = 128;

pub struct Clause<'a> {
    pub field: TextField,
    pub term: &'a str,
    pub boost: f32,
}

pub struct Found {
    pub content: u64,
    /// `None` for the file itself.
    pub member: Option<u32>,
    pub score: f32,
}

struct Columns {
    content: Arc<dyn ColumnValues<u64>>,
    ordinal: Arc<dyn ColumnValues<u64>>,
}

pub struct TextReader {
    path: PathBuf,
    searcher: Searcher,
    /// One for each segment.
    columns: Vec<Columns>,
}

impl TextReader {
    pub(super) fn open(index: &Index, path: &Path) -> Result<Self> {
        let open = || {
            let builder = index.reader_builder().reload_policy(ReloadPolicy::Manual).doc_store_cache_num_blocks(0);
            let searcher = builder.try_into()?.searcher();
            let columns = searcher.segment_readers().iter().map(|segment| {
                let column = |name| segment.fast_fields().u64(name).map(|column| column.first_or_default_col(0));
                Ok(Columns { content: column(CONTENT)?, ordinal: column(ORDINAL)? })
            });
            let columns = columns.collect::<tantivy::Result<_>>()?;
            tantivy::Result::Ok(Self { path: path.into(), searcher, columns })
        };
        open().map_err(|cause| Error::storage(path, cause))
    }

    pub(super) fn contents(&self) -> FxHashSet<u64> {
        let segments = self.searcher.segment_readers().iter().zip(&self.columns);
        let of_files = segments.flat_map(|(segment, columns)| {
            let files = segment.doc_ids_alive().filter(|&doc| columns.ordinal.get_val(doc) == 0);
            files.map(|doc| columns.content.get_val(doc))
        });
        of_files.collect()
    }

    pub fn source(&self, content: u64, text_hash: u64) -> Result<String> {
        let documents = self.postings(&Term::from_field_u64(FIELDS.content, content))?;
        let is_file = |at: &&DocAddress| self.columns[at.segment_ord as usize].ordinal.get_val(at.doc_id) == 0;
        let document = documents.iter().find(is_file).and_then(|&at| self.searcher.doc::<TantivyDocument>(at).ok());
        let text = document.and_then(|document| Some(document.get_first(FIELDS.source)?.as_str()?.to_owned()));
        text.filter(|text| xxhash_rust::xxh3::xxh3_64(text.as_bytes()) == text_hash)
            .ok_or_else(|| self.damaged("a file's text is missing"))
    }

    /// The `limit` best of `population` documents by BM25, and any that tie with the last of them, unsorted.
    pub fn best(&self, clauses: &[Clause], population: u32, limit: usize) -> Result<Vec<Found>> {
        let segments = self.searcher.segment_readers();
        let mut scores: Vec<_> = segments.iter().map(|segment| vec![0.0f32; segment.max_doc() as usize]).collect();
        let mut matched = Vec::new();
        for clause in clauses {
            let field = clause.field.field();
            let documents = self.postings(&Term::from_field_text(field, clause.term))?;
            let count = documents.len() as f32;
            let weight = clause.boost * (1.0 + (population as f32 - count + 0.5).max(0.5) / (count + 0.5)).ln();
            for of_segment in documents.chunk_by(|a, b| a.segment_ord == b.segment_ord) {
                let segment = of_segment[0].segment_ord as usize;
                let lengths = segments[segment].get_fieldnorms_reader(field).map_err(|cause| self.damaged(cause))?;
                for &at in of_segment {
                    let score = &mut scores[segment][at.doc_id as usize];
                    if *score == 0.0 {
                        matched.push(at);
                    }
                    let relative_length = lengths.fieldnorm(at.doc_id) as f32 / clause.field.usual_length();
                    *score += weight * 2.2 / (1.6 + 0.6 * relative_length);
                }
            }
        }
        let score = |at: &DocAddress| scores[at.segment_ord as usize][at.doc_id as usize];
        if matched.len() > limit {
            // Positive floats order as their bits do, and plain integers are the quickest to select among.
            let mut ranked: Vec<_> = matched.iter().map(|at| Reverse(score(at).to_bits())).collect();
            let lowest = f32::from_bits(ranked.select_nth_unstable(limit).1.0);
            matched.retain(|at| score(at) >= lowest);
        }
        Ok(matched.iter().map(|at| self.found(*at, score(at))).collect())
    }

    pub fn contents_mentioning(&self, identifiers: &[&str]) -> Result<Vec<u64>> {
        let mut common: Option<Vec<DocAddress>> = None;
        for identifier in identifiers {
            let mut documents = self.postings(&Term::from_field_text(TextField::Mentions.field(), identifier))?;
            documents.retain(|at| common.as_ref().is_none_or(|common| common.binary_search(at).is_ok()));
            common = Some(documents);
        }
        Ok(common.into_iter().flatten().map(|at| self.found(at, 0.0).content).collect())
    }

    pub fn names_near(&self, name: &str) -> Result<Vec<String>> {
        static BUILDERS: [LazyLock<LevenshteinAutomatonBuilder>; 2] = [
            LazyLock::new(|| LevenshteinAutomatonBuilder::new(1, true)),
            LazyLock::new(|| LevenshteinAutomatonBuilder::new(2, true)),
        ];
        if name.len() > LONGEST_FUZZY_NAME {
            return Ok(Vec::new());
        }
        let near = Near(BUILDERS[usize::from(name.len() > SHORT_NAME)].build_dfa(name));
        let mut names = Vec::new();
        for segment in self.searcher.segment_readers() {
            let index = segment.inverted_index(TextField::Identifier.field()).map_err(|cause| self.damaged(cause))?;
            let mut terms = index.terms().search(&near).into_stream().map_err(|cause| self.damaged(cause))?;
            while terms.advance() {
                names.push(String::from_utf8_lossy(terms.key()).into_owned());
            }
        }
        Ok(names)
    }

    /// The live documents that have a term, in order.
    fn postings(&self, term: &Term) -> Result<Vec<DocAddress>> {
        let mut documents = Vec::new();
        for (segment, number) in self.searcher.segment_readers().iter().zip(0..) {
            let index = segment.inverted_index(term.field()).map_err(|cause| self.damaged(cause))?;
            let blocks = index.read_block_postings(term, IndexRecordOption::Basic);
            let Some(mut blocks) = blocks.map_err(|cause| self.damaged(cause))? else { continue };
            while !blocks.docs().is_empty() {
                let live = blocks.docs().iter().filter(|&&doc: &&DocId| !segment.is_deleted(doc));
                documents.extend(live.map(|&doc| DocAddress::new(number, doc)));
                blocks.advance();
            }
        }
        Ok(documents)
    }

    fn found(&self, at: DocAddress, score: f32) -> Found {
        let columns = &self.columns[at.segment_ord as usize];
        let member = (columns.ordinal.get_val(at.doc_id) as u32).checked_sub(1);
        Found { content: columns.content.get_val(at.doc_id), member, score }
    }

    fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        let path = self.path.display();
        Error::Storage(format!(
            "the index in {path} is damaged: {cause}; run `autofl-client stop` and it will be rebuilt"
        ))
    }
}

/// Accepts the terms within an edit distance of a name.
struct Near(DFA);

impl tantivy_fst::Automaton for Near {
    type State = u32;

    fn start(&self) -> u32 {
        self.0.initial_state()
    }

    fn is_match(&self, state: &u32) -> bool {
        matches!(self.0.distance(*state), Distance::Exact(_))
    }

    fn can_match(&self, state: &u32) -> bool {
        *state != SINK_STATE
    }

    fn accept(&self, state: &u32, byte: u8) -> u32 {
        self.0.transition(*state, byte)
    }
}
