//! Fonts that draw ticks, boxes and other symbols in place of letters.

use std::borrow::Cow;

const SYMBOL_BULLET: char = '\u{f0b7}';

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Font {
    #[default]
    Text,
    Symbol,
    Wingdings,
    Wingdings2,
}

impl Font {
    pub fn named(name: &str) -> Self {
        match name.trim_matches([' ', '\'', ';']) {
            "Symbol" => Self::Symbol,
            "Wingdings" => Self::Wingdings,
            "Wingdings 2" => Self::Wingdings2,
            _ => Self::Text,
        }
    }

    /// The Unicode for what the font draws for this text.
    pub fn shown(self, text: &str) -> Cow<'_, str> {
        match self {
            // A list's bullet often comes without its font.
            Self::Text if text.contains(SYMBOL_BULLET) => text.replace(SYMBOL_BULLET, "•").into(),
            Self::Text => text.into(),
            _ => text.chars().map(|c| self.symbol(c)).collect(),
        }
    }

    fn symbol(self, c: char) -> char {
        // Word stores a symbol either as its byte or at that place after U+F000.
        let (0 | 0xf0, byte) = (u32::from(c) >> 8, u32::from(c).to_le_bytes()[0]) else {
            return c;
        };
        match (self, byte) {
            (Self::Wingdings, 0xfe) | (Self::Wingdings2, 0x52) => '☑',
            (Self::Wingdings, 0x78 | 0xfd) | (Self::Wingdings2, 0x51 | 0x53 | 0x54) => '☒',
            (Self::Wingdings, 0x6f..=0x72 | 0xa8) | (Self::Wingdings2, 0x2a | 0xa3) => '☐',
            (Self::Wingdings, 0xfc) | (Self::Wingdings2, 0x50) => '✓',
            (Self::Wingdings, 0xfb) | (Self::Wingdings2, 0x4f) => '✗',
            (Self::Wingdings, 0xa1) => '○',
            (Self::Wingdings, 0xa4) => '◉',
            (Self::Symbol, 0x6d) => 'µ',
            (Self::Symbol, 0xa0) => '€',
            (Self::Symbol, 0xa3) => '≤',
            (Self::Symbol, 0xb3) => '≥',
            (Self::Symbol, 0xb4) => '×',
            (Self::Symbol, ..0x7f | 0xb0 | 0xb1) | (_, ..=b' ') => byte.into(),
            _ => '•',
        }
    }
}
