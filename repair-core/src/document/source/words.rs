//! The words of a text, and where a search for some letters need begin.

use std::sync::OnceLock;

use super::fold::Folded;

/// The bytes of a gram.
pub(crate) const GRAM: usize = 5;

const SHELVES: usize = 1024;

pub(crate) struct Words {
    pub(crate) folded: Folded,
    /// The numbers of the words, by their first two bytes. One of a single byte is also listed by that.
    shelves: Vec<Vec<usize>>,
    grams: OnceLock<Option<Grams>>,
}

impl Words {
    pub(super) fn new(text: &str) -> Self {
        let folded = Folded::new(text);
        let mut shelves = vec![Vec::new(); SHELVES];
        for (number, word) in folded.words.iter().enumerate() {
            let letters = &folded.text.as_bytes()[word.start..];
            let (pair, single) = (shelf(letters), shelf(&letters[..1]));
            shelves[pair].push(number);
            if folded.start_of(number + 1) == word.start + 1 && single != pair {
                shelves[single].push(number);
            }
        }
        Self {
            folded,
            shelves,
            grams: OnceLock::new(),
        }
    }

    /// In order, the words at which `letters` may begin.
    pub(crate) fn starts(&self, letters: &[u8]) -> &[usize] {
        &self.shelves[shelf(letters)]
    }

    /// `None` for a text of more than 4 GiB.
    pub(crate) fn grams(&self) -> Option<&Grams> {
        self.grams
            .get_or_init(|| Grams::new(self.folded.text.as_bytes()))
            .as_ref()
    }
}

fn shelf(letters: &[u8]) -> usize {
    let bytes = letters.iter().take(2);
    bytes.fold(0, |shelf, &byte| shelf * 37 + usize::from(byte)) % SHELVES
}

/// A hash table of the places of every few bytes, in the middle of words too, as spacing is ignored.
pub(crate) struct Grams {
    buckets: Vec<Bucket>,
    /// For each place from 1, the one before it in its bucket, or 0.
    earlier: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Bucket {
    last: u32,
    count: u32,
}

impl Grams {
    fn new(text: &[u8]) -> Option<Self> {
        u32::try_from(text.len()).ok()?;
        let mut grams = Self {
            buckets: vec![Bucket::default(); (text.len() / 8).next_power_of_two()],
            earlier: Vec::with_capacity(text.len() + 1),
        };
        grams.earlier.push(0);
        for (gram, place) in text.windows(GRAM).zip(1..) {
            let bucket = grams.bucket(gram);
            let bucket = &mut grams.buckets[bucket];
            grams.earlier.push(bucket.last);
            (bucket.last, bucket.count) = (place, bucket.count + 1);
        }
        Some(grams)
    }

    /// How many places [`Self::places`] gives.
    pub(crate) fn count(&self, gram: &[u8]) -> usize {
        self.buckets[self.bucket(gram)].count as usize
    }

    /// The places of `gram` and of a few others, last first.
    pub(crate) fn places(&self, gram: &[u8]) -> impl Iterator<Item = usize> {
        let last = self.buckets[self.bucket(gram)].last as usize;
        let places = std::iter::successors(Some(last), |&place| Some(self.earlier[place] as usize));
        places.map_while(|place| place.checked_sub(1))
    }

    fn bucket(&self, gram: &[u8]) -> usize {
        let bits = gram
            .iter()
            .fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        (bits.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize & (self.buckets.len() - 1)
    }
}
