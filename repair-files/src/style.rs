//! The formatting that decides whether a person reads a piece of text.

/// A colour as `0xRRGGBB`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Color(pub u32);

impl Color {
    pub const WHITE: Self = Self(0xff_ff_ff);

    /// Reads `#rgb`, `#rrggbb`, the same without the `#`, `aarrggbb` and `white`.
    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.trim_start_matches('#');
        let digits = match digits.len() {
            _ if digits == "white" => return Some(Self::WHITE),
            3 => digits.chars().flat_map(|digit| [digit; 2]).collect(),
            6 | 8 => digits.to_owned(),
            _ => return None,
        };
        let color = u32::from_str_radix(&digits, 16).ok()?;
        Some(Self(color & Self::WHITE.0))
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct TextStyle {
    pub is_hidden: bool,
    pub is_struck: bool,
    pub color: Option<Color>,
    /// The colour behind the text, where that is certain.
    pub background: Option<Color>,
    /// Superscript or subscript.
    #[cfg(feature = "files")]
    pub is_shifted: bool,
    #[cfg(feature = "files")]
    pub font: crate::office::Font,
}

impl TextStyle {
    /// The style at the start of a file. If `is_paper_bare`, no shape or picture lies behind its text.
    pub fn on_paper(is_paper_bare: bool) -> Self {
        Self {
            background: is_paper_bare.then_some(Color::WHITE),
            ..Self::default()
        }
    }

    pub fn is_read(self) -> bool {
        let blends_in = self.color.is_some() && self.color == self.background;
        !self.is_hidden && !self.is_struck && !blends_in
    }
}
