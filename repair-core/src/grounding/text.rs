//! Finds text in a source, on word boundaries.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::fold::{Folded, Gap};

/// Words are sorted by this many bytes of what follows, which bounds the cost of repetitive text.
const SORTED_BYTES: usize = 64;

pub(super) struct Words {
    original: Arc<str>,
    folded: Folded,
    /// The numbers of the words that begin with each byte.
    shelves: Mutex<Vec<Shelf>>,
}

/// It is sorted on first use, since a few lookups touch few shelves.
#[derive(Clone, Default)]
struct Shelf {
    words: Vec<usize>,
    is_sorted: bool,
}

impl Words {
    pub(super) fn new(original: Arc<str>) -> Self {
        let folded = Folded::new(&original);
        let mut shelves = vec![Shelf::default(); 256];
        for (number, word) in folded.words.iter().enumerate() {
            let first = folded.text.as_bytes()[word.start];
            shelves[usize::from(first)].words.push(number);
        }
        Self {
            original,
            folded,
            shelves: Mutex::new(shelves),
        }
    }

    pub(super) fn first(&self, value: &str) -> Option<Range<usize>> {
        self.all(value).into_iter().next()
    }

    pub(super) fn all(&self, value: &str) -> Vec<Range<usize>> {
        let value = value.trim();
        if value.is_empty() {
            return Vec::new();
        }
        let wanted = Folded::new(value);
        let (Some(first), Some(last)) = (wanted.words.first(), wanted.words.last()) else {
            // A value such as `€` has nothing but its punctuation to be known by.
            let starts = self.original.match_indices(value).map(|(start, _)| start);
            return starts.map(|start| start..start + value.len()).collect();
        };
        let (lead, trail) = (&value[..first.span.start], &value[last.span.end..]);
        let words = &self.folded.words;
        let span_from = |first: usize| {
            let end = words[first].start + wanted.text.len();
            let last = words.partition_point(|word| word.start < end) - 1;
            let mut span = words[first].span.start..words[last].span.end;
            // The span takes in the value's outer punctuation where the source has it too.
            if self.original[..span.start].ends_with(lead) {
                span.start -= lead.len();
            }
            if self.original[span.end..].starts_with(trail) {
                span.end += trail.len();
            }
            span
        };
        self.matches(&wanted).into_iter().map(span_from).collect()
    }

    /// The numbers of the words at which `wanted` stands, in order.
    fn matches(&self, wanted: &Folded) -> Vec<usize> {
        let (text, words) = (self.folded.text.as_bytes(), &self.folded.words);
        let ahead = |word: usize, length: usize| {
            let start = words[word].start;
            &text[start..text.len().min(start + length)]
        };
        let key = &wanted.text.as_bytes()[..wanted.text.len().min(SORTED_BYTES)];
        let mut shelves = self.shelves.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = &mut shelves[usize::from(key[0])];
        if !entry.is_sorted {
            entry
                .words
                .sort_unstable_by_key(|&word| ahead(word, SORTED_BYTES));
            entry.is_sorted = true;
        }
        let from = entry
            .words
            .partition_point(|&word| ahead(word, key.len()) < key);
        let to = entry
            .words
            .partition_point(|&word| ahead(word, key.len()) <= key);
        let mut candidates = entry.words[from..to].to_vec();
        candidates.retain(|&word| {
            ahead(word, wanted.text.len()) == wanted.text.as_bytes()
                && gaps_agree(wanted, &self.folded.gaps[words[word].start..])
        });
        candidates.sort_unstable();
        candidates
    }
}

/// Whether a match ends with a word, and its punctuation leaves the digits meaning the same.
fn gaps_agree(wanted: &Folded, source: &[Gap]) -> bool {
    let text = wanted.text.as_bytes();
    let (mut splits_more, mut joins_more) = (false, false);
    for at in (1..text.len()).filter(|&at| text[at - 1..=at].iter().all(u8::is_ascii_digit)) {
        match (wanted.gaps[at], source[at]) {
            (Gap::Break, Gap::None) => splits_more = true,
            (Gap::None, Gap::Break) => joins_more = true,
            (Gap::DecimalPoint, Gap::None | Gap::Break | Gap::Group)
            | (Gap::None | Gap::Break | Gap::Group, Gap::DecimalPoint)
            | (Gap::DecimalComma, Gap::None)
            | (Gap::None, Gap::DecimalComma) => return false,
            _ => {}
        }
    }
    // Digits may be spaced out or run together, but `1/11` is not `11/1`.
    source[text.len()] == Gap::Break && !(splits_more && joins_more)
}
