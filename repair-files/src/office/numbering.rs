//! The numbers of list items, which a file does not store but a page shows.

/// Both Word and `OpenDocument` have at most this many levels in a list.
pub(super) const LEVELS: usize = 10;

#[derive(Clone, Copy)]
pub(super) enum Numerals {
    None,
    Decimal,
    TwoDigits,
    LowerLetters,
    UpperLetters,
    LowerRoman,
    UpperRoman,
}

impl Numerals {
    pub fn write(self, number: usize) -> String {
        match self {
            Self::None => String::new(),
            Self::TwoDigits => format!("{number:02}"),
            _ if !(1..4000).contains(&number) => number.to_string(),
            Self::Decimal => number.to_string(),
            Self::UpperLetters => letters(number),
            Self::LowerLetters => letters(number).to_lowercase(),
            Self::UpperRoman => roman(number),
            Self::LowerRoman => roman(number).to_lowercase(),
        }
    }
}

/// After `Z` comes `AA`, and then `BB`.
fn letters(number: usize) -> String {
    let letter = ('A'..='Z').cycle().nth(number - 1).unwrap_or('A');
    letter.to_string().repeat(number.div_ceil(26))
}

fn roman(mut number: usize) -> String {
    let values = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    let mut text = String::new();
    for (value, numeral) in values
        .into_iter()
        .zip("M CM D CD C XC L XL X IX V IV I".split(' '))
    {
        text += &numeral.repeat(number / value);
        number %= value;
    }
    text
}

/// The number of the latest item at each level of a list.
#[derive(Clone, Copy, Default)]
pub(super) struct Counters([Option<usize>; LEVELS]);

impl Counters {
    /// Counts an item, and starts the levels below it anew.
    pub fn advance(&mut self, level: usize, first: usize) {
        self.0[level] = Some(self.0[level].map_or(first, |last| last.saturating_add(1)));
        self.0[level + 1..].fill(None);
    }

    pub fn restart(&mut self, level: usize) {
        self.0[level] = None;
    }

    pub fn get(&self, level: usize) -> Option<usize> {
        self.0[level]
    }
}
