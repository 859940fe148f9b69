//! Hebrew and Arabic, from the order of print to that of reading.

use std::borrow::Cow;

use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};

/// Turns one word from the order of print to that of reading, or back.
pub(crate) fn reordered(word: &str) -> Cow<'_, str> {
    if word.is_ascii() {
        return word.into();
    }
    ParagraphBidiInfo::new(word, None).reorder_line(0..word.len())
}

/// Whether most of the letters are of a right-to-left script.
pub(super) fn is_right_to_left<'a>(words: impl Iterator<Item = &'a str>) -> bool {
    let vote = |letter: char| match letter {
        _ if letter.is_ascii() => -i64::from(letter.is_ascii_alphabetic()),
        _ => match bidi_class(letter) {
            BidiClass::R | BidiClass::AL => 1,
            BidiClass::L => -1,
            _ => 0,
        },
    };
    words.flat_map(str::chars).map(vote).sum::<i64>() > 0
}

/// The words of a cell in the order of reading, each with its index in the order of print.
///
/// A cell with right-to-left letters runs that way if most of it does, or most of its page.
pub(super) fn reading_order<'a>(
    words: &[&'a str],
    is_page_right_to_left: bool,
) -> Vec<(usize, Cow<'a, str>)> {
    let is_reversed = |letter| matches!(bidi_class(letter), BidiClass::R | BidiClass::AL);
    let has_reversed = |word: &&str| !word.is_ascii() && word.chars().any(is_reversed);
    if !words.iter().any(has_reversed) {
        return words.iter().map(|&word| word.into()).enumerate().collect();
    }
    let level = if is_page_right_to_left || is_right_to_left(words.iter().copied()) {
        Level::rtl()
    } else {
        Level::ltr()
    };
    // Each letter with the index of its word. The spaces between words have none.
    let mut letters = Vec::new();
    for (index, word) in words.iter().enumerate() {
        letters.extend((index > 0).then_some((None, ' ')));
        letters.extend(word.chars().map(|letter| (Some(index), letter)));
    }
    let line: String = letters.iter().map(|&(_, letter)| letter).collect();
    let levels =
        ParagraphBidiInfo::new(&line, Some(level)).reordered_levels_per_char(0..line.len());
    let order = ParagraphBidiInfo::reorder_visual(&levels);
    let letters: Vec<_> = order.into_iter().map(|at| letters[at]).collect();
    let word = |letters: &[(Option<usize>, char)]| {
        let text: String = letters.iter().map(|&(_, letter)| letter).collect();
        Some((letters.first()?.0?, text.into()))
    };
    letters
        .split(|(index, _)| index.is_none())
        .filter_map(word)
        .collect()
}
