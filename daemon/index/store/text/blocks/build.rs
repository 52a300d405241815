//! Reads segments' postings into blocks.

use std::io;
use std::sync::Arc;

use tantivy::fieldnorm::FieldNormReader;
use tantivy::schema::IndexRecordOption;
use tantivy::termdict::TermMerger;

use super::postings::{Hit, Terms, TermsBuilder};
use super::{BLOCK, Blocks, Part, TOP_LEVEL, level_points};
use crate::index::store::text::documents::TextField;
use crate::index::store::text::scoring::points;
use crate::index::store::text::segment::Segment;

impl Blocks {
    pub fn of(segments: &[Arc<Segment>]) -> tantivy::Result<Self> {
        let (mut parts, mut live) = (Vec::new(), Vec::new());
        for segment in segments {
            let first = live.len() as u32;
            live.extend(super::view::live_docs(segment));
            parts.push(Part { segment: segment.id(), blocks: first..live.len() as u32 });
        }
        let of = |fields: &[TextField]| -> tantivy::Result<Vec<_>> {
            fields.iter().map(|&field| terms(field, segments, &parts, live.len())).collect()
        };
        // The Javadoc has about as much to pack as the other fields together.
        let (short, javadoc) = TextField::OF_MEMBERS.split_at(TextField::Javadoc as usize);
        let (short, javadoc) = std::thread::scope(|scope| {
            let javadoc = scope.spawn(|| of(javadoc));
            (of(short), javadoc.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        Ok(Self { fields: short?.into_iter().chain(javadoc?).collect(), parts, live })
    }
}

fn terms(field: TextField, segments: &[Arc<Segment>], parts: &[Part], blocks: usize) -> tantivy::Result<Terms> {
    let indexes = segments.iter().map(|segment| segment.reader.inverted_index(field.field()));
    let indexes = indexes.collect::<tantivy::Result<Vec<_>>>()?;
    let mut merger = TermMerger::new(indexes.iter().map(|index| index.terms().stream()).collect::<io::Result<_>>()?);
    let level_of = levels_by_length(field);

    let (mut terms, mut hits) = (TermsBuilder::new(blocks), Vec::<(u32, Hit)>::new());
    while merger.advance() {
        hits.clear();
        for (number, term) in merger.current_segment_ords_and_term_infos() {
            let (segment, first) = (&segments[number], parts[number].blocks.start);
            let lengths = segment.lengths(field);
            let mut postings = indexes[number].read_block_postings_from_terminfo(&term, IndexRecordOption::Basic)?;
            segment.each_live(&mut postings, |doc| {
                let hit = Hit { docs: 1 << (doc % BLOCK), level: level_of[usize::from(lengths.fieldnorm_id(doc))] };
                match hits.last_mut().filter(|(block, _)| *block == first + doc / BLOCK) {
                    Some((_, last)) => *last = Hit { docs: last.docs | hit.docs, level: last.level.max(hit.level) },
                    None => hits.push((first + doc / BLOCK, hit)),
                }
            });
        }
        terms.add(merger.key(), &hits)?;
    }
    Ok(terms.finish()?)
}

/// By tantivy's one-byte code for a length.
fn levels_by_length(field: TextField) -> [u8; 256] {
    std::array::from_fn(|code| {
        let level = points(1.0, field, FieldNormReader::id_to_fieldnorm(code as u8)) / level_points();
        (level.ceil() as u8).clamp(1, TOP_LEVEL as u8)
    })
}
