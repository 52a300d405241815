//! One of tantivy's segments, opened once and shared by every snapshot until a document of it is deleted.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tantivy::columnar::ColumnValues;
use tantivy::fieldnorm::FieldNormReader;
use tantivy::index::SegmentId;
use tantivy::postings::BlockSegmentPostings;
use tantivy::schema::{IndexRecordOption, Value};
use tantivy::store::StoreReader;
use tantivy::{DocId, SegmentReader, TantivyDocument, Term};

use super::documents::{CONTENT, FIELDS, ORDINAL, PIECE_BYTES, TextField};

pub struct Segment {
    pub reader: SegmentReader,
    store: StoreReader,
    content: Arc<dyn ColumnValues<u64>>,
    ordinal: Arc<dyn ColumnValues<u64>>,
    lengths: Vec<FieldNormReader>,
    /// The first document of each content that was live when the segment was first opened.
    files: Arc<FxHashMap<u64, DocId>>,
}

impl Segment {
    /// `earlier` is the same segment in an earlier commit.
    pub fn open(segment: &tantivy::Segment, earlier: Option<&Arc<Self>>) -> tantivy::Result<Arc<Self>> {
        if let Some(same) = earlier.filter(|it| it.reader.delete_opstamp() == segment.meta().delete_opstamp()) {
            return Ok(same.clone());
        }
        let reader = SegmentReader::open(segment)?;
        let column = |name| reader.fast_fields().u64(name).map(|column| column.first_or_default_col(0));
        let (content, ordinal) = (column(CONTENT)?, column(ORDINAL)?);
        let list_files = || {
            let mut firsts = Vec::new();
            ordinal.get_row_ids_for_value_range(0..=0, 0..reader.max_doc(), &mut firsts);
            let live = firsts.into_iter().filter(|&doc| !reader.is_deleted(doc));
            Arc::new(live.map(|doc| (content.get_val(doc), doc)).collect())
        };
        let files = earlier.map_or_else(list_files, |earlier| earlier.files.clone());
        let lengths = TextField::ALL.iter().map(|field| reader.get_fieldnorms_reader(field.field()));
        let lengths = lengths.collect::<tantivy::Result<_>>()?;
        Ok(Arc::new(Self { store: reader.get_store_reader(0)?, reader, content, ordinal, lengths, files }))
    }

    pub fn id(&self) -> SegmentId {
        self.reader.segment_id()
    }

    pub fn content(&self, doc: DocId) -> u64 {
        self.content.get_val(doc)
    }

    pub fn ordinal(&self, doc: DocId) -> u32 {
        self.ordinal.get_val(doc) as u32
    }

    /// How many words each document has in a field.
    pub fn lengths(&self, field: TextField) -> &FieldNormReader {
        &self.lengths[field as usize]
    }

    pub fn live_contents(&self) -> impl Iterator<Item = u64> {
        self.files.iter().filter(|&(_, &doc)| !self.reader.is_deleted(doc)).map(|(&content, _)| content)
    }

    /// The first document of a content, if it is live here.
    pub fn file(&self, content: u64) -> Option<DocId> {
        self.files.get(&content).copied().filter(|&doc| !self.reader.is_deleted(doc))
    }

    /// Some bytes of a file's text, cut short at its end.
    pub fn text(&self, file: DocId, bytes: Range<usize>) -> tantivy::Result<String> {
        let mut text = String::new();
        for number in bytes.start / PIECE_BYTES..bytes.end.div_ceil(PIECE_BYTES) {
            let doc = file + number as DocId;
            if doc >= self.reader.max_doc() || self.ordinal(doc) != number as u32 {
                break;
            }
            let document: TantivyDocument = self.store.get(doc)?;
            let piece = document.get_first(FIELDS.source).and_then(|value| value.as_str());
            let start = document.get_first(FIELDS.source_start).and_then(|value| value.as_u64());
            let Some((piece, start)) = piece.zip(start) else { break };
            let within = |offset: usize| piece.floor_char_boundary(offset.saturating_sub(start as usize));
            text.push_str(&piece[within(bytes.start)..within(bytes.end)]);
        }
        Ok(text)
    }

    /// The live documents that have a term, in order.
    pub fn postings(&self, field: TextField, term: &str) -> tantivy::Result<Vec<DocId>> {
        let (index, term) = (self.reader.inverted_index(field.field())?, Term::from_field_text(field.field(), term));
        let mut docs = Vec::new();
        if let Some(mut postings) = index.read_block_postings(&term, IndexRecordOption::Basic)? {
            self.each_live(&mut postings, |doc| docs.push(doc));
        }
        Ok(docs)
    }

    pub fn each_live(&self, postings: &mut BlockSegmentPostings, mut visit: impl FnMut(DocId)) {
        while !postings.docs().is_empty() {
            postings.docs().iter().copied().filter(|&doc| !self.reader.is_deleted(doc)).for_each(&mut visit);
            postings.advance();
        }
    }
}
