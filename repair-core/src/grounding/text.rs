//! Finds a text in a source.

use std::ops::Range;

use super::currency;
use super::walk::Walk;
use super::wanted::Wanted;
use crate::message::Markup;
use crate::source::{GRAM, Occurrence, Occurrences, Plain, Source};

/// This many words are all tried as the start of a text. Of more, only those near its rarest gram.
const FEW_STARTS: usize = 1024;

/// The most letters of other columns that such a search allows for before the gram.
const MOST_SKIPPED: usize = 1024;

impl Source {
    /// Whole words, regardless of case, spacing, punctuation and Unicode form, along a row or down a column.
    pub(crate) fn find_text(&self, value: &str) -> Occurrences {
        self.answer_text(value, || {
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
    let mut walk = Walk::new(source, &wanted);
    let mut search_from = |starts: &[usize]| -> Vec<_> {
        starts
            .iter()
            .filter_map(|&word| source.occurrence(&walk.from(word)?))
            .collect()
    };
    let starts = source.words().starts(wanted.letters());
    // A gram that a line break cuts is not in the index, so the rarest need not lead to the text.
    let mut likely =
        likely_starts(source, wanted.letters(), starts).map(|starts| search_from(&starts));
    let found = likely.find(|found| !found.is_empty());
    found.unwrap_or_else(|| search_from(starts))
}

/// For each of the rarest grams of `letters`, those of `starts` that stand shortly before it.
///
/// It ends when trying all of `starts` would be no more work.
fn likely_starts<'a>(
    source: &'a Source,
    letters: &'a [u8],
    starts: &'a [usize],
) -> impl Iterator<Item = Vec<usize>> {
    let (words, folded) = (source.words(), &source.words().folded);
    let index = (starts.len() > FEW_STARTS && letters.len() >= GRAM)
        .then(|| words.grams())
        .flatten();
    index.into_iter().flat_map(move |index| {
        let grams = letters.windows(GRAM).enumerate();
        let mut grams: Vec<_> = grams
            .map(|(offset, gram)| (index.count(gram), offset, gram))
            .collect();
        grams.sort_unstable();
        let mut budget = starts.len();
        grams.into_iter().map_while(move |(count, offset, gram)| {
            budget = budget.checked_sub(count)?;
            let places = index
                .places(gram)
                .filter(|&at| folded.text.as_bytes()[at..].starts_with(gram));
            let (mut near, mut taken_from) = (Vec::new(), starts.len());
            for latest in places.filter_map(|at| at.checked_sub(offset)) {
                let starts = &starts[..taken_from];
                let starts =
                    &starts[..starts.partition_point(|&word| folded.start_of(word) <= latest)];
                let within = starts
                    .iter()
                    .rev()
                    .take_while(|&&word| folded.start_of(word) + MOST_SKIPPED >= latest);
                taken_from = starts.len() - within.count();
                near.extend(&starts[taken_from..]);
            }
            budget = budget.saturating_sub(near.len());
            Some(near)
        })
    })
}

fn literally(text: &str, value: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices(value)
        .map(|(start, found)| start..start + found.len())
}
