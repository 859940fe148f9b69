//! A text that is looked for, and whether a place that has its letters means the same.

use std::ops::Range;

use super::symbols::{Symbols, is_money};
use crate::document::source::{Folded, Gap};

pub(super) struct Wanted<'a> {
    text: &'a str,
    pub(super) folded: Folded,
    /// What stands before each word, and after the last.
    symbols: Vec<Symbols>,
    is_address: bool,
}

/// The document's side of a comparison.
#[derive(Clone, Copy)]
pub(super) struct Printed<'a> {
    pub(super) text: &'a str,
    pub(super) folded: &'a Folded,
}

impl<'a> Wanted<'a> {
    /// `None` for a text without a letter or a digit.
    pub(super) fn new(text: &'a str) -> Option<Self> {
        let (folded, is_address) = (Folded::new(text), text.contains('@'));
        let gaps = (0..=folded.words.len()).map(|word| folded.gap_before(word, text));
        let symbols = gaps
            .map(|gap| Symbols::between(text, gap, is_address))
            .collect();
        (!folded.words.is_empty()).then_some(Self {
            text,
            folded,
            symbols,
            is_address,
        })
    }

    pub(super) fn letters(&self) -> &[u8] {
        self.folded.text.as_bytes()
    }

    /// Whether these runs of the document's words, which have its letters, also have its meaning.
    pub(super) fn agrees_with(&self, printed: Printed<'_>, runs: &[Range<usize>]) -> bool {
        self.digits_agree(printed.folded, runs)
            && self.symbols_agree(printed, runs)
            && self.money_agrees(printed, runs)
    }

    /// The bytes of each run, with the value's outer punctuation where the document has it too.
    pub(super) fn pieces(&self, printed: Printed<'_>, runs: &[Range<usize>]) -> Vec<Range<usize>> {
        let words = &printed.folded.words;
        let bytes = |run: &Range<usize>| words[run.start].span.start..words[run.end - 1].span.end;
        let mut pieces: Vec<_> = runs.iter().map(bytes).collect();
        let [lead, trail] = [0, self.folded.words.len()]
            .map(|word| &self.text[self.folded.gap_before(word, self.text)]);
        if let Some(first) = pieces
            .first_mut()
            .filter(|first| printed.text[..first.start].ends_with(lead))
        {
            first.start -= lead.len();
        }
        if let Some(last) = pieces
            .last_mut()
            .filter(|last| printed.text[last.end..].starts_with(trail))
        {
            last.end += trail.len();
        }
        pieces
    }

    fn digits_agree(&self, document: &Folded, runs: &[Range<usize>]) -> bool {
        let gaps = runs.iter().flat_map(|run| {
            &document.gaps[document.start_of(run.start)..document.start_of(run.end)]
        });
        let (mut splits_more, mut joins_more) = (false, false);
        let pairs = self
            .folded
            .gaps
            .iter()
            .zip(gaps)
            .skip(1)
            .zip(self.letters().windows(2));
        for (gaps, _) in pairs.filter(|(_, around)| around.iter().all(u8::is_ascii_digit)) {
            match gaps {
                (Gap::Break, Gap::None) => splits_more = true,
                (Gap::None, Gap::Break) => joins_more = true,
                (Gap::DecimalPoint, Gap::None | Gap::Break | Gap::List | Gap::Group)
                | (Gap::None | Gap::Break | Gap::List | Gap::Group, Gap::DecimalPoint)
                | (Gap::DecimalComma | Gap::List, Gap::None)
                | (Gap::None, Gap::DecimalComma | Gap::List) => return false,
                _ => {}
            }
        }
        // Digits may be spaced out or run together, but `1/11` is not `11/1`.
        !(splits_more && joins_more)
    }

    fn symbols_agree(&self, printed: Printed<'_>, runs: &[Range<usize>]) -> bool {
        let Printed { text, folded } = printed;
        let before = |word| Symbols::between(text, folded.gap_before(word, text), self.is_address);
        let own = self
            .folded
            .words
            .iter()
            .map(|word| word.start)
            .zip(&self.symbols);
        let mut own = own.skip(1).peekable();
        let (mut offset, mut last_end) = (0, None);
        for word in runs.iter().flat_map(Range::clone) {
            let agree = match last_end {
                None => self.symbols[0].agree_at_start(before(word)),
                Some(end) => {
                    let theirs = if end == word {
                        before(word)
                    } else {
                        Symbols::joined(before(end), before(word))
                    };
                    let ours = own.next_if(|&(start, _)| start == offset);
                    ours.map_or_else(Symbols::default, |(_, symbols)| *symbols)
                        .agree(theirs)
                }
            };
            offset += folded.start_of(word + 1) - folded.start_of(word);
            last_end = Some(word + 1);
            // The value may part what the document prints as one word.
            let mut inside = std::iter::from_fn(|| own.next_if(|&(start, _)| start < offset));
            if !agree || !inside.all(|(_, symbols)| symbols.agree(Symbols::default())) {
                return false;
            }
        }
        last_end.is_some_and(|end| self.symbols[self.folded.words.len()].agree_at_end(before(end)))
    }

    /// A currency's sign may be left out, or stand on the other side, but not be made up.
    fn money_agrees(&self, printed: Printed<'_>, runs: &[Range<usize>]) -> bool {
        let Printed { text, folded } = printed;
        let around = |run: &Range<usize>| {
            &text[folded.gap_before(run.start, text).start..folded.gap_before(run.end, text).end]
        };
        let mut signs = self.text.chars().filter(|&c| is_money(c));
        signs.all(|sign| runs.iter().any(|run| around(run).contains(sign)))
    }
}
