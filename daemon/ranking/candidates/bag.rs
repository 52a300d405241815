//! Bags of words, and BM25 over a handful of them.

use rustc_hash::FxHashMap;

use crate::words::each_stem;

const SATURATION: f32 = 1.2;
const LENGTH_EFFECT: f32 = 0.75;

/// Hashed stems, sorted, each with its weight.
#[derive(Clone, Default)]
pub struct Bag(Vec<(u32, f32)>);

impl Bag {
    /// Each word weighs as often as it occurs.
    pub fn of(text: &str) -> Self {
        let mut words = Vec::new();
        each_stem(text, |_, hash| words.push((hash as u32, 1.0)));
        Self::merged(words, |sum, count| sum + count)
    }

    /// Each word weighs as much as the heaviest text that has it.
    pub fn of_weighted<'a>(texts: impl IntoIterator<Item = (&'a str, f32)>) -> Self {
        let mut words = Vec::new();
        for (text, weight) in texts {
            each_stem(text, |_, hash| words.push((hash as u32, weight)));
        }
        Self::merged(words, f32::max)
    }

    /// Each word weighs 1.
    pub fn of_distinct(text: &str) -> Self {
        Self::of_weighted([(text, 1.0)])
    }

    fn merged(mut words: Vec<(u32, f32)>, merge: impl Fn(f32, f32) -> f32) -> Self {
        words.sort_unstable_by_key(|&(word, _)| word);
        let runs = words.chunk_by(|a, b| a.0 == b.0);
        Self(runs.map(|run| (run[0].0, run.iter().map(|&(_, weight)| weight).fold(0.0, &merge))).collect())
    }

    pub fn joined(&self, other: &Bag) -> Self {
        Self::merged([&self.0[..], &other.0].concat(), f32::max)
    }

    /// Each word weighs less the more of the others have it.
    pub fn unlike<'a>(&self, others: impl Iterator<Item = &'a Bag> + Clone) -> Self {
        let having = |word: u32| others.clone().filter(|other| other.weight(word) > 0.0).count() as f32;
        Self(self.0.iter().map(|&(word, weight)| (word, weight / (1.0 + having(word)).sqrt())).collect())
    }

    pub fn without(&self, other: &Bag) -> Self {
        Self(self.0.iter().copied().filter(|&(word, _)| !other.has(word)).collect())
    }

    /// The words that weigh at least half as much as any.
    pub fn heaviest(&self) -> Self {
        let most = self.0.iter().map(|&(_, weight)| weight).fold(0.0, f32::max);
        Self(self.0.iter().copied().filter(|&(_, weight)| 2.0 * weight >= most).collect())
    }

    /// `None` for a word that says nothing.
    pub fn stem_of(word: &str) -> Option<u32> {
        let mut stem = None;
        each_stem(word, |_, hash| stem = Some(hash as u32));
        stem
    }

    pub fn has(&self, stem: u32) -> bool {
        self.weight(stem) > 0.0
    }

    pub fn distinct(&self) -> usize {
        self.0.len()
    }

    fn weight(&self, word: u32) -> f32 {
        self.0.binary_search_by_key(&word, |&(word, _)| word).map_or(0.0, |at| self.0[at].1)
    }

    /// The mean weight that `other` gives this bag's words: 1 if it has them all.
    pub fn share_in(&self, other: &Bag) -> f32 {
        self.0.iter().map(|&(word, _)| other.weight(word).min(1.0)).sum::<f32>() / self.distinct().max(1) as f32
    }
}

/// One text of each candidate, inverted.
pub struct Corpus {
    size: usize,
    /// For each word, the candidates that have it and how much it counts there.
    postings: FxHashMap<u32, Vec<(u32, f32)>>,
}

impl Corpus {
    pub fn of<'a>(bags: impl Iterator<Item = &'a Bag>) -> Self {
        let bags: Vec<_> = bags.map(|bag| (bag, bag.0.iter().map(|&(_, count)| count).sum::<f32>())).collect();
        let mean_length = (bags.iter().map(|&(_, length)| length).sum::<f32>() / bags.len() as f32).max(1.0);
        let mut postings = FxHashMap::<_, Vec<_>>::default();
        for (&(bag, length), index) in bags.iter().zip(0..) {
            let damping = SATURATION * (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * length / mean_length);
            for &(word, count) in &bag.0 {
                postings.entry(word).or_default().push((index, count * (SATURATION + 1.0) / (count + damping)));
            }
        }
        Self { size: bags.len(), postings }
    }

    /// How many candidates have the word.
    pub fn having(&self, stem: u32) -> usize {
        self.postings.get(&stem).map_or(0, Vec::len)
    }

    /// Each candidate's BM25 score.
    pub fn scores(&self, query: &Bag) -> Vec<f32> {
        let mut scores = vec![0.0; self.size];
        for (postings, weight) in query.0.iter().filter_map(|(word, weight)| Some((self.postings.get(word)?, weight))) {
            let rarity = (1.0 + (self.size - postings.len() + 1) as f32 / (postings.len() as f32 + 0.5)).ln();
            for &(index, strength) in postings {
                scores[index as usize] += weight * rarity * strength;
            }
        }
        scores
    }
}
