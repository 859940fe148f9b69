//! The symbols between two words that carry meaning.
//!
//! One character may do so in one place and not in another: `-` is a sign, a hyphen or a bullet. A
//! symbol that surely does, in the value or in the document, must be present in the other.

use std::ops::Range;

use crate::document::spelling::is_currency_sign;

const LESS: u16 = 1;
const LESS_OR_EQUAL: u16 = 1 << 1;
const GREATER: u16 = 1 << 2;
const GREATER_OR_EQUAL: u16 = 1 << 3;
const UNEQUAL: u16 = 1 << 4;
const MINUS: u16 = 1 << 5;
const PLUS: u16 = 1 << 6;
const PLUS_PLUS: u16 = 1 << 7;
const PLUS_MINUS: u16 = 1 << 8;
const PERCENT: u16 = 1 << 9;
const PER_MILLE: u16 = 1 << 10;
const SHARP: u16 = 1 << 11;
const AT: u16 = 1 << 12;
const DOT: u16 = 1 << 13;
const UNDERSCORE: u16 = 1 << 14;

/// How far the rest of an address, or a tag's other bracket, is looked for.
const REACH: usize = 128;

/// Sets of the symbols above. Each holds the ones after it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Symbols {
    present: u16,
    meant: u16,
    /// Those without which the next word is not itself, as `<0.5` and `-20` are not.
    of_next: u16,
    /// Those without which the last word is not itself, as `C++` and `AA-` are not.
    of_last: u16,
}

#[derive(Clone, Copy)]
enum SymbolRole {
    Unsure,
    Meant,
    OfNext,
    OfLast,
}

impl Symbols {
    /// Those in the `gap` of `text`, which holds no letter or digit.
    ///
    /// The marks inside a mail address are part of its words only if `is_address_wanted`, so that a
    /// domain is still found in one.
    pub(super) fn between(text: &str, gap: Range<usize>, is_address_wanted: bool) -> Self {
        let mut symbols = Self::default();
        for (at, c) in text[gap.clone()].char_indices().filter(|(_, c)| *c != ' ') {
            let (before, after) = (
                &text[..gap.start + at],
                &text[gap.start + at + c.len_utf8()..],
            );
            let Some((symbol, role)) = classify(c, before, after) else {
                continue;
            };
            let is_in_address = is_address_wanted && gap.len() == 1 && is_in_address(before, after);
            let bit_if = |applies: bool| if applies || is_in_address { symbol } else { 0 };
            symbols.present |= symbol;
            symbols.meant |= bit_if(!matches!(role, SymbolRole::Unsure));
            symbols.of_next |= bit_if(matches!(role, SymbolRole::OfNext));
            symbols.of_last |= bit_if(matches!(role, SymbolRole::OfLast));
        }
        symbols
    }

    /// What is left between two words when all that stands between their gaps is skipped.
    pub(super) fn joined(exit: Self, entry: Self) -> Self {
        Self {
            present: exit.present | entry.present,
            meant: exit.of_last | entry.of_next,
            ..Self::default()
        }
    }

    pub(super) fn agree(self, document: Self) -> bool {
        self.allow(document, document.meant)
    }

    pub(super) fn agree_at_start(self, document: Self) -> bool {
        self.allow(document, document.of_next)
    }

    pub(super) fn agree_at_end(self, document: Self) -> bool {
        self.allow(document, document.of_last)
    }

    fn allow(self, document: Self, required: u16) -> bool {
        self.meant & !document.present == 0 && required & !self.present == 0
    }
}

fn classify(c: char, before: &str, after: &str) -> Option<(u16, SymbolRole)> {
    let ends_word =
        before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric);
    Some(match c {
        '<' | '>' if is_ornament(c, before, after) => {
            (if c == '<' { LESS } else { GREATER }, SymbolRole::Unsure)
        }
        '<' | '>' => match (c, after.strip_prefix('=')) {
            ('<', None) => comparison(LESS, after),
            ('<', Some(after)) => comparison(LESS_OR_EQUAL, after),
            (_, None) => comparison(GREATER, after),
            (_, Some(after)) => comparison(GREATER_OR_EQUAL, after),
        },
        '≤' | '⩽' | '≦' => comparison(LESS_OR_EQUAL, after),
        '≥' | '⩾' | '≧' => comparison(GREATER_OR_EQUAL, after),
        '≠' => (UNEQUAL, SymbolRole::Meant),
        '=' if before.ends_with('!') => (UNEQUAL, SymbolRole::Meant),
        '±' => (PLUS_MINUS, SymbolRole::Meant),
        '+' if after.starts_with("/-") => (PLUS_MINUS, SymbolRole::Meant),
        '+' if before.ends_with('+') => (PLUS_PLUS, SymbolRole::OfLast),
        // A bullet, or the corner of a drawn table.
        '+' if before.ends_with(['-', '=']) || after.starts_with(['-', '=']) => {
            (PLUS, SymbolRole::Unsure)
        }
        '+' if starts_line(before) && after.starts_with(' ') => (PLUS, SymbolRole::Unsure),
        '+' => (
            PLUS,
            if ends_word {
                SymbolRole::OfLast
            } else {
                SymbolRole::Meant
            },
        ),
        '-' if is_minus(before, after) => (MINUS, SymbolRole::OfNext),
        '-' if ends_word && takes_minus(before, after) => (MINUS, SymbolRole::OfLast),
        '-' | '—' => (MINUS, SymbolRole::Unsure),
        '#' | '♯' if ends_word && is_one_letter(before) => (SHARP, SymbolRole::OfLast),
        '#' | '♯' => (SHARP, SymbolRole::Unsure),
        '%' => (PERCENT, SymbolRole::Meant),
        '‰' => (PER_MILLE, SymbolRole::Meant),
        '@' => (AT, SymbolRole::Unsure),
        '.' => (DOT, SymbolRole::Unsure),
        '_' => (UNDERSCORE, SymbolRole::Unsure),
        _ => return None,
    })
}

fn comparison(symbol: u16, after: &str) -> (u16, SymbolRole) {
    let after = after.strip_prefix(' ').unwrap_or(after);
    let is_bound = starts_number(after.strip_prefix(['-', '+']).unwrap_or(after));
    (
        symbol,
        if is_bound {
            SymbolRole::OfNext
        } else {
            SymbolRole::Meant
        },
    )
}

/// Whether an angle bracket is part of an arrow or a tag, or marks a quoted line.
fn is_ornament(bracket: char, before: &str, after: &str) -> bool {
    let opens_tag = |inside: &str| inside.starts_with(|c: char| c.is_alphabetic() || c == '/');
    let ends_tag = |c: &char| matches!(c, '<' | '>' | '\n');
    if bracket == '<' {
        let is_arrow = before.ends_with('<') || after.starts_with('<') || after.starts_with("--");
        return is_arrow
            || (opens_tag(after) && after.chars().take(REACH).find(ends_tag) == Some('>'));
    }
    let opening = before
        .char_indices()
        .rev()
        .take(REACH)
        .find(|(_, c)| ends_tag(c));
    let closes_tag = opening.is_some_and(|(at, c)| c == '<' && opens_tag(&before[at + 1..]));
    // A line that is `> 0.5` is a quotation only among others.
    let is_quoted =
        |line: Option<&str>| line.is_some_and(|line| line.trim_start().starts_with('>'));
    let is_quote = starts_line(before)
        && (!starts_number(after.trim_start_matches([' ', '=']))
            || (after.starts_with(' ')
                && (is_quoted(before.rsplit('\n').nth(1)) || is_quoted(after.split('\n').nth(1)))));
    closes_tag || is_quote || before.ends_with(['-', '=', '>']) || after.starts_with('>')
}

fn is_minus(before: &str, after: &str) -> bool {
    let may_lead = |c: char| c.is_whitespace() || "([:=|;<>≤≥".contains(c) || is_money(c);
    before.chars().next_back().is_none_or(may_lead) && starts_number(after)
}

/// A grade such as `AA-`, or an amount such as `12.50-`. Before a line break, `AB-` may go on.
fn takes_minus(before: &str, after: &str) -> bool {
    let lead = before.trim_end_matches(|c: char| c.is_ascii_uppercase());
    let is_grade =
        (1..=3).contains(&(before.len() - lead.len())) && !lead.ends_with(char::is_alphanumeric);
    let is_amount = matches!(
        before.as_bytes(),
        [.., b'.' | b',', b'0'..=b'9', b'0'..=b'9']
    );
    (is_grade || is_amount) && !after.starts_with('-')
}

fn is_one_letter(before: &str) -> bool {
    before
        .strip_suffix(char::is_alphabetic)
        .is_some_and(|lead| !lead.ends_with(char::is_alphanumeric))
}

fn is_in_address(before: &str, after: &str) -> bool {
    let has_at = |side: &mut dyn Iterator<Item = char>| {
        let in_address = |c: &char| c.is_alphanumeric() || "._-+@".contains(*c);
        side.take(REACH).take_while(in_address).any(|c| c == '@')
    };
    let is_inside =
        before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
    is_inside && (has_at(&mut before.chars().rev()) || has_at(&mut after.chars()))
}

fn starts_line(before: &str) -> bool {
    let lead = before.trim_end_matches([' ', '\t']);
    lead.is_empty() || lead.ends_with(['\n', '\x0c']) || lead.ends_with("\n>")
}

fn starts_number(text: &str) -> bool {
    let text = text.strip_prefix(is_money).unwrap_or(text);
    text.strip_prefix('.')
        .unwrap_or(text)
        .starts_with(|c: char| c.is_ascii_digit())
}

/// Whether `c` is a currency sign that is no letter.
pub(super) fn is_money(c: char) -> bool {
    (c == '$' || !c.is_ascii())
        && !c.is_alphanumeric()
        && is_currency_sign(c.encode_utf8(&mut [0; 4]))
}
