//! Finds the passage that an ungrounded text was meant to copy.
//!
//! Told only that a text is not in the document, a small model writes it again. It does take a
//! correction. To offer one must not put a value into its mouth, so the model has to have named
//! both ends of the passage and most of the words between.

use std::collections::HashSet;
use std::fmt::Write;
use std::ops::{Range, RangeInclusive};

use super::{answer, prompt};
use crate::issue::{Code, Issues, printable, quoted};
use crate::json::Ordered;
use crate::spelling::nearly_spells;

const MOST_CORRECTIONS: usize = 5;
/// A shorter text is a name or a code, where a near miss is another thing altogether.
const WORDS: RangeInclusive<usize> = 4..=40;
const MAX_BYTES: usize = 400;

struct Word {
    lowercase: String,
    span: Range<usize>,
}

/// A sentence for each text that has one clear passage, each after a space.
pub(super) fn corrections(issues: &Issues, answer: &Ordered, source: &str) -> String {
    let ungrounded = issues
        .iter()
        .filter(|issue| issue.code() == Code::Ungrounded);
    let texts = ungrounded.filter_map(|issue| match answer::at(answer, issue.path())? {
        Ordered::Text(text) => Some((issue.path(), words(text))),
        _ => None,
    });
    let mut page = None;
    let mut sentences = String::new();
    for (path, text) in texts
        .filter(|(_, text)| WORDS.contains(&text.len()))
        .take(MOST_CORRECTIONS)
    {
        if let Some(span) = passage(&text, page.get_or_insert_with(|| words(source))) {
            let passage: Vec<_> = source[span].split_whitespace().collect();
            let passage = prompt::defused(&quoted(&passage.join(" ")));
            _ = write!(sentences, " Change the {path} to {}.", printable(&passage));
        }
    }
    sentences
}

fn passage(text: &[Word], page: &[Word]) -> Option<Range<usize>> {
    let (first, last) = (text.first()?, text.last()?);
    let starts = (0..page.len()).filter(|start| is_alike(&page[*start], first));
    let stretches = starts.flat_map(|start| {
        let ends = start + 1..page.len().min(start + text.len() * 3 / 2 + 1);
        ends.filter(|end| is_alike(&page[*end], last))
            .map(move |end| &page[start..=end])
    });
    let mut close = stretches.filter(|stretch| is_close(text, stretch));
    let stretch = close.next()?;
    // With two passages to choose from, the choice is the model's.
    let spelling = |words: &[Word]| {
        words
            .iter()
            .map(|word| word.lowercase.clone())
            .collect::<Vec<_>>()
    };
    let span = stretch.first()?.span.start..stretch.last()?.span.end;
    (span.len() <= MAX_BYTES && close.all(|other| spelling(other) == spelling(stretch)))
        .then_some(span)
}

/// Whether the stretch holds every number of the text, and three quarters of its words.
fn is_close(text: &[Word], stretch: &[Word]) -> bool {
    let exact: HashSet<_> = stretch.iter().map(|word| &word.lowercase).collect();
    let is_lacking = |word: &&Word| {
        !exact.contains(&word.lowercase) && !stretch.iter().any(|other| is_alike(word, other))
    };
    let lacking: Vec<_> = text.iter().filter(is_lacking).collect();
    lacking.len() * 4 <= text.len() && lacking.into_iter().all(is_letters)
}

fn is_alike(a: &Word, b: &Word) -> bool {
    let may_be_misspelt = |word: &Word| word.lowercase.len() > 4 && is_letters(word);
    a.lowercase == b.lowercase
        || (may_be_misspelt(a) && may_be_misspelt(b) && nearly_spells(&a.lowercase, &b.lowercase))
}

fn is_letters(word: &Word) -> bool {
    word.lowercase.chars().all(char::is_alphabetic)
}

fn words(text: &str) -> Vec<Word> {
    let mut start = 0;
    let word = |piece: &str| {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        let span = start..start + word.len();
        start += piece.len();
        (!word.is_empty()).then(|| Word {
            lowercase: word.to_lowercase(),
            span,
        })
    };
    text.split_inclusive(|c: char| !c.is_alphanumeric())
        .filter_map(word)
        .collect()
}
