//! Blocks must answer exactly as a scan does, whatever edits and merges came after them.

use std::sync::Arc;

use fastrand::Rng;

use super::blocks::Blocks;
use super::{Clause, TextField, TextIndex, TextReader};
use crate::languages::facts::Reading;

const WORDS: usize = 120;

/// A few words are everywhere and most are rare, as in real code.
fn word(random: &mut Rng) -> String {
    let number = (random.f32().powi(4) * WORDS as f32) as u8;
    format!("Z{}{}k", char::from(b'a' + number / 26), char::from(b'a' + number % 26))
}

fn words(random: &mut Rng, most: usize, separator: &str) -> String {
    (0..random.usize(1..=most)).map(|_| word(random)).collect::<Vec<_>>().join(separator)
}

fn source(random: &mut Rng) -> String {
    let mut text = format!("class {} {{\n", words(random, 2, ""));
    for _ in 0..random.usize(..50) {
        let doc = if random.bool() { format!("/** {} */", words(random, 12, " ")) } else { String::new() };
        text += &format!("{doc} {} {}({} it) {{}}\n", word(random), words(random, 3, ""), word(random));
    }
    text + "}"
}

fn read(source: &str) -> Reading<'_> {
    crate::languages::with_extension("java").unwrap().read(source, None).unwrap()
}

/// Adds so many files, and deletes each of the others with this chance.
fn edit(text: &mut TextIndex, live: &mut Vec<u64>, random: &mut Rng, added: usize, deleted: f32) -> Arc<TextReader> {
    live.retain(|_| random.f32() >= deleted);
    let batch = text.batch(1);
    for _ in 0..added {
        let (source, content) = (source(random), random.u64(..));
        batch.add(content, &source, &read(&source)).unwrap();
        live.push(content);
    }
    let merging = batch.commit(&live.iter().copied().collect()).unwrap();
    merging.into_iter().for_each(|writer| writer.wait_merging_threads().unwrap());
    text.reader().unwrap()
}

/// Returns how many hits were compared.
fn compare(packed: &TextReader, plain: &TextReader, random: &mut Rng) -> usize {
    let terms: Vec<_> = (0..[1, 3, 8, 32][random.usize(..4)]).map(|_| word(random).to_lowercase()).collect();
    let fields = TextField::OF_MEMBERS.iter().map(|&field| (field, 0.1 + 2.0 * random.f32()));
    let clauses: Vec<_> =
        fields.flat_map(|(field, boost)| terms.iter().map(move |term| Clause { field, term, boost })).collect();
    let limit = [0, 1, 5, 20, 10_000][random.usize(..5)];
    let [pruned, scanned] = [packed, plain].map(|reader| {
        let mut found = reader.best_members(&clauses, 8000, limit).unwrap();
        found.sort_by_key(|found| (found.content, found.member));
        found
    });
    assert_eq!(pruned, scanned, "the best {limit} for {terms:?}");

    // Either may also know names that only deleted files had.
    let name = words(random, 2, "").to_lowercase();
    let known = packed.names_near(&name).unwrap();
    for near in plain.names_near(&name).unwrap() {
        let clause = Clause { field: TextField::Identifier, term: &near, boost: 1.0 };
        assert!(known.contains(&near) || plain.best_members(&[clause], 8000, 1).unwrap().is_empty(), "{near}");
    }
    pruned.len()
}

#[test]
fn blocks_answer_as_a_scan_does_through_edits_and_merges() {
    for seed in 0..2 {
        let (folder, mut random, mut live) = (tempfile::tempdir().unwrap(), Rng::with_seed(seed), Vec::new());
        let mut text = TextIndex::create(folder.path()).unwrap();
        let mut compared = 0;
        for (round, (added, deleted)) in
            [(200, 0.0), (60, 0.1), (3, 0.02), (0, 0.1), (40, 0.7), (5, 0.0)].into_iter().enumerate()
        {
            let packed = edit(&mut text, &mut live, &mut random, added, deleted);
            if round == 1 || round == 5 {
                packed.adopt(Arc::new(Blocks::of(&packed.segments).unwrap()));
            }
            assert_eq!(packed.unpacked_changes() == 0, round == 1 || round == 5);
            let plain = TextIndex::open(folder.path()).unwrap().reader().unwrap();
            compared += (0..20).map(|_| compare(&packed, &plain, &mut random)).sum::<usize>();
        }
        assert!(compared > 10_000, "only {compared} hits were compared");
    }
}

#[test]
fn any_part_of_a_text_reads_back_whatever_pieces_it_lies_in() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(1));
    let mut text = TextIndex::create(folder.path()).unwrap();
    let comment = |random: &mut Rng, length| (0..length).map(|_| ['a', 'é', '語', '🦀'][random.usize(..4)]).collect();
    let mut comments: Vec<String> = [0, 10, 7000, 40_000].map(|length| comment(&mut random, length)).into();
    // With the code around it, exactly two pieces.
    comments.push("a".repeat(2 * super::documents::PIECE_BYTES - 24));
    let sources: Vec<_> = comments.iter().map(|comment| format!("class A {{ int a; }} /*{comment}*/\n")).collect();
    let batch = text.batch(1);
    for (source, content) in sources.iter().zip(0..) {
        batch.add(content, source, &read(source)).unwrap();
    }
    batch.commit(&(0..5).collect()).unwrap();

    let reader = text.reader().unwrap();
    for (source, content) in sources.iter().zip(0..) {
        assert_eq!(&reader.source(content, xxhash_rust::xxh3::xxh3_64(source.as_bytes())).unwrap(), source);
        let near_cuts = (0..=source.len()).filter(|at| (at + 4) % super::documents::PIECE_BYTES <= 8);
        let places: Vec<_> = near_cuts.chain([source.len()]).filter(|&at| source.is_char_boundary(at)).collect();
        for _ in 0..60 {
            let ends = [(); 2].map(|()| places[random.usize(..places.len())]);
            let (start, end) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
            assert_eq!(reader.excerpt(content, start as u32..end as u32).unwrap(), source[start..end]);
        }
    }
}
