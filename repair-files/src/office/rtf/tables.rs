//! RTF's tables of fonts and colours.

use std::collections::HashMap;

use encoding_rs::Encoding;

use crate::office::Font;
use crate::style::Color;

#[derive(Default)]
pub(super) struct FontTable {
    fonts: HashMap<i32, RtfFont>,
    latest: i32,
}

#[derive(Default)]
pub(super) struct RtfFont {
    name: String,
    pub encoding: Option<&'static Encoding>,
}

impl RtfFont {
    pub fn kind(&self) -> Font {
        Font::named(&self.name)
    }
}

impl FontTable {
    pub fn get(&self, number: i32) -> Option<&RtfFont> {
        self.fonts.get(&number)
    }

    pub fn control(&mut self, word: &str, number: i32) {
        match word {
            "f" => self.latest = number,
            "fcharset" => self.fonts.entry(self.latest).or_default().encoding = charset(number),
            _ => {}
        }
    }

    pub fn byte(&mut self, byte: u8) {
        self.fonts
            .entry(self.latest)
            .or_default()
            .name
            .push(byte.into());
    }
}

/// The encoding of one of Windows' character sets. The default set is the document's code page.
fn charset(number: i32) -> Option<&'static Encoding> {
    codepage::to_encoding(match number {
        0 | 2 => 1252,
        77 => 10000,
        128 => 932,
        129 => 949,
        134 => 936,
        136 => 950,
        161 => 1253,
        162 => 1254,
        163 => 1258,
        177 => 1255,
        178 => 1256,
        186 => 1257,
        204 => 1251,
        222 => 874,
        238 => 1250,
        _ => return None,
    })
}

#[derive(Default)]
pub(super) struct ColorTable {
    /// An entry with no components stands for the automatic colour.
    colors: Vec<Option<Color>>,
    open: Option<Color>,
}

impl ColorTable {
    pub fn get(&self, number: i32) -> Option<Color> {
        *self.colors.get(usize::try_from(number).ok()?)?
    }

    pub fn control(&mut self, word: &str, number: i32) {
        let shift = match word {
            "red" => 16,
            "green" => 8,
            "blue" => 0,
            _ => return,
        };
        self.open.get_or_insert(Color(0)).0 |= (number.cast_unsigned() & 0xff) << shift;
    }

    pub fn byte(&mut self, byte: u8) {
        if byte == b';' {
            self.colors.push(self.open.take());
        }
    }
}
