//! Finds the documents that have most words in common with another.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;
use unicode_width::UnicodeWidthChar;

/// Who sent a document, and in which layout, shows at its start.
const MAX_INDEXED_BYTES: usize = 8 << 10;
/// Shorter numbers are amounts and days. Longer ones are postcodes and registrations.
const MIN_DIGITS: usize = 5;
/// A search reads the postings of the rarest words first: the newest of each, and this many in all.
/// So its work does not grow with the number of documents.
const MAX_POSTINGS_OF_WORD: usize = 32;
const MAX_POSTINGS_READ: usize = 512;
const MAX_CANDIDATES: usize = 20;

#[derive(Default)]
pub(super) struct Index {
    ids: HashMap<Box<str>, u32>,
    /// For each word, the documents that have it, oldest first.
    postings: Vec<Vec<u32>>,
    /// For each document, its words in order of their ids.
    documents: Vec<Box<[u32]>>,
}

impl Index {
    /// Documents are numbered from 0, as they are added.
    pub fn add(&mut self, text: &str) {
        let document = narrow(self.documents.len());
        let id_of = |word: String| {
            let next = narrow(self.postings.len());
            let id = *self.ids.entry(word.into()).or_insert(next);
            if id == next {
                self.postings.push(Vec::new());
            }
            self.postings[id as usize].push(document);
            id
        };
        let mut ids: Box<[_]> = words(text).into_iter().map(id_of).collect();
        ids.sort_unstable();
        self.documents.push(ids);
    }

    /// The wanted documents that share at least half of their words with `text`. Those that share the
    /// rarest words come first, and the newer one wins a tie.
    pub fn similar(&self, text: &str, is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        let words = words(text);
        let mut known: Vec<_> = words
            .iter()
            .filter_map(|word| self.ids.get(&**word).copied())
            .collect();
        known.sort_by_key(|&word| self.postings[word as usize].len());

        let rarity = |word: u32| {
            let having = self.postings[word as usize].len();
            (real(self.documents.len()) / real(having)).ln_1p()
        };
        let postings = known.iter().flat_map(|&word| {
            let newest = self.postings[word as usize].iter().rev();
            let wanted = newest.map(|&it| it as usize).filter(|&it| is_wanted(it));
            wanted.take(MAX_POSTINGS_OF_WORD).map(move |it| (it, word))
        });
        let mut weights = HashMap::<usize, f64>::new();
        for (document, word) in postings.take(MAX_POSTINGS_READ) {
            *weights.entry(document).or_default() += rarity(word);
        }
        let by_length = |document: usize, weight: f64| {
            (
                document,
                weight / real(self.documents[document].len()).sqrt(),
            )
        };
        let best_first =
            |a: &(usize, f64), b: &(usize, f64)| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0));
        let ranked = weights
            .into_iter()
            .map(|(it, weight)| by_length(it, weight));
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_unstable_by(best_first);
        ranked.truncate(MAX_CANDIDATES);

        // The few that are left are weighed by all of their words.
        let shared = |document: usize| {
            let theirs = &self.documents[document];
            (known.iter().copied()).filter(move |word| theirs.binary_search(word).is_ok())
        };
        for candidate in &mut ranked {
            *candidate = by_length(candidate.0, shared(candidate.0).map(rarity).sum());
        }
        ranked.sort_unstable_by(best_first);

        // This test ignores rarity: if all documents are from one supplier, no shared word is rare.
        let shares_half = |&document: &usize| {
            (2 * shared(document).count()).pow(2) >= words.len() * self.documents[document].len()
        };
        let ranked = ranked.into_iter().map(|(document, _)| document);
        ranked.filter(shares_half).collect()
    }
}

/// Each word once. A wide character is a word, since its script may have no spaces.
fn words(text: &str) -> Vec<String> {
    let start = &text[..text.floor_char_boundary(MAX_INDEXED_BYTES)];
    let letters: Vec<_> = start.nfkc().flat_map(char::to_lowercase).collect();
    let joins = |letter: &char| letter.is_alphanumeric() && letter.width() != Some(2);
    let runs = letters.chunk_by(|a, b| joins(a) && joins(b));
    let mut words: Vec<String> = runs
        .filter(|run| run[0].is_alphanumeric())
        .filter(|run| run.len() >= MIN_DIGITS || !run.iter().all(|it| it.is_numeric()))
        .map(String::from_iter)
        .collect();
    words.sort_unstable();
    words.dedup();
    words
}

fn narrow(count: usize) -> u32 {
    count.try_into().unwrap_or(u32::MAX)
}

fn real(count: usize) -> f64 {
    narrow(count).into()
}
