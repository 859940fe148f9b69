//! Finds a text in a source.

use std::ops::Range;

use super::currency;
use super::walk::Walk;
use super::wanted::Wanted;
use crate::document::source::{GRAM, Occurrence, Occurrences, Plain, Source};
use crate::message::Markup;

/// This many words are all tried as the start of a text. Of more, only those near its rarest gram.
const FEW_STARTS: usize = 1024;

/// The most letters of other columns that such a search allows for before the gram.
const MAX_SKIPPED: usize = 1024;

impl Source {
    /// Whole words, regardless of case, spacing, punctuation and Unicode form, along a row or down a column.
    pub(crate) fn find_text(&self, value: &str) -> Occurrences {
        self.cached_text(value, || {
            let plain = Plain::new(value.into(), Some(Markup::Plain));
            let mut found = search(self, plain.body());
            if found.is_empty() {
                found = search_as_printed(self, value, plain.body());
            }
            found.extend(currency::signs_of(self, value.trim()));
            found
        })
    }
}

/// A value may have been copied with its markup, or have an apostrophe where the document has `´`.
fn search_as_printed(source: &Source, value: &str, tried: &str) -> Vec<Occurrence> {
    let readings = [value.to_owned(), value.replace(['\'', '’'], "´")];
    let readings = readings.map(|text| Plain::new(text.into(), source.markup()));
    let mut others = readings
        .iter()
        .map(Plain::body)
        .filter(|&text| text != tried);
    let found =
        others.find_map(|text| Some(search(source, text)).filter(|found| !found.is_empty()));
    found.unwrap_or_else(|| {
        // A quotation from code may begin or end inside markup.
        let value = value.trim();
        let is_markup = readings[0].body().trim() != value || value.contains("=\"");
        let places = (is_markup && !value.is_empty()).then(|| literally(source.text(), value));
        places
            .into_iter()
            .flatten()
            .map(Occurrence::in_markup)
            .collect()
    })
}

fn search(source: &Source, value: &str) -> Vec<Occurrence> {
    let value = value.trim();
    let Some(wanted) = Wanted::new(value) else {
        // A value such as `€` has nothing but its punctuation to be known by.
        let places = (!value.is_empty()).then(|| literally(source.plain().text(), value));
        return places
            .into_iter()
            .flatten()
            .filter_map(|span| source.occurrence(&[span]))
            .collect();
    };
    let (mut walk, letters) = (Walk::new(source, &wanted), wanted.letters());
    let mut from = |word: &usize| source.occurrence(&walk.from(*word)?);
    let starts = source.words().starts(letters);
    let mut found = by_rare_grams(source, letters, starts, &mut from);
    if found.is_empty() {
        found.extend(starts.iter().filter_map(&mut from));
    }
    // A first word of one letter may be all that its row has of the text.
    if found.is_empty() && letters.len() > 1 && wanted.folded.start_of(1) == 1 {
        found.extend(source.words().starts(&letters[..1]).iter().filter_map(from));
    }
    found
}

/// Searches from those of `starts` that stand shortly before the rarest gram of `letters`.
///
/// A gram that a line break cuts is not in the index, so the next rarest is tried after it, until
/// trying all of `starts` would be no more work.
fn by_rare_grams(
    source: &Source,
    letters: &[u8],
    starts: &[usize],
    mut from: impl FnMut(&usize) -> Option<Occurrence>,
) -> Vec<Occurrence> {
    let (folded, mut found) = (&source.words().folded, Vec::new());
    let is_worth_it = starts.len() > FEW_STARTS && letters.len() >= GRAM;
    let Some(index) = is_worth_it.then(|| source.words().grams()).flatten() else {
        return found;
    };
    let grams = letters.windows(GRAM).enumerate();
    let mut grams: Vec<_> = grams
        .map(|(offset, gram)| (index.count(gram), offset, gram))
        .collect();
    grams.sort_unstable();
    let mut work = 0;
    for (count, offset, gram) in grams {
        work += count;
        if work > starts.len() || !found.is_empty() {
            break;
        }
        let places = index
            .places(gram)
            .filter(|&at| folded.text.as_bytes()[at..].starts_with(gram));
        let mut untried = starts;
        for latest in places.filter_map(|at| at.checked_sub(offset)) {
            untried = &untried[..untried.partition_point(|&word| folded.start_of(word) <= latest)];
            while let [earlier @ .., word] = untried
                && folded.start_of(*word) + MAX_SKIPPED >= latest
            {
                (untried, work) = (earlier, work + 1);
                if let Some(one) = from(word) {
                    found.push(one);
                    break;
                }
            }
        }
    }
    found
}

fn literally(text: &str, value: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices(value)
        .map(|(start, found)| start..start + found.len())
}
