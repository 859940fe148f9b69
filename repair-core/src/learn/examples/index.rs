//! Finds the documents that have most words in common with another.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;
use unicode_width::UnicodeWidthChar;

/// Who sent a document, and in which layout, shows at its start.
const MAX_INDEXED_BYTES: usize = 8 << 10;
/// Shorter numbers are amounts and days. Longer ones are postcodes and registrations.
const MIN_DIGITS: usize = 5;
/// A search reads the postings of the rarest words first, and this many in all.
const MAX_POSTINGS_READ: usize = 100_000;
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

        let mut weights = HashMap::<u32, f64>::new();
        let mut visits = MAX_POSTINGS_READ;
        for &word in &known {
            let postings = &self.postings[word as usize];
            let rarity = (real(self.documents.len()) / real(postings.len())).ln_1p();
            for &document in postings.iter().rev().take(visits) {
                *weights.entry(document).or_default() += rarity;
            }
            visits = visits.saturating_sub(postings.len());
        }
        let mut ranked: Vec<_> = weights
            .into_iter()
            .map(|(document, weight)| (document as usize, weight))
            .filter(|&(document, _)| is_wanted(document))
            .map(|(it, weight)| (it, weight / real(self.documents[it].len()).sqrt()))
            .collect();
        let best_first =
            |a: &(usize, f64), b: &(usize, f64)| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0));
        if ranked.len() > MAX_CANDIDATES {
            ranked.select_nth_unstable_by(MAX_CANDIDATES, best_first);
            ranked.truncate(MAX_CANDIDATES);
        }
        ranked.sort_unstable_by(best_first);

        // This test ignores rarity: if all documents are from one supplier, no shared word is rare.
        let shares_half = |document: &usize| {
            let theirs = &self.documents[*document];
            let shared = known.iter().filter(|it| theirs.binary_search(it).is_ok());
            (2 * shared.count()).pow(2) >= words.len() * theirs.len()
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
