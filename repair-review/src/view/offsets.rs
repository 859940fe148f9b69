//! Between bytes, which the library counts, and the UTF-16 units that a browser counts.

use std::ops::Range;

pub(crate) struct TextOffsets {
    /// The byte and the unit at the start and at the end of each character outside ASCII.
    wide: Vec<[Range<usize>; 2]>,
}

const BYTES: usize = 0;
const UNITS: usize = 1;

impl TextOffsets {
    pub fn new(text: &str) -> Self {
        let mut saved = 0;
        let wide = text.char_indices().filter(|(_, c)| !c.is_ascii());
        let wide = wide.map(|(byte, c)| {
            let unit = byte - saved;
            saved += c.len_utf8() - c.len_utf16();
            [byte..byte + c.len_utf8(), unit..unit + c.len_utf16()]
        });
        let wide = wide.collect();
        Self { wide }
    }

    pub fn units(&self, bytes: &Range<usize>) -> Range<usize> {
        self.convert(bytes.start, BYTES, UNITS)..self.convert(bytes.end, BYTES, UNITS)
    }

    pub fn byte(&self, unit: usize) -> usize {
        self.convert(unit, UNITS, BYTES)
    }

    /// An offset within a character moves to its end.
    fn convert(&self, offset: usize, from: usize, to: usize) -> usize {
        let begun = self.wide.partition_point(|it| it[from].start < offset);
        self.wide[..begun].last().map_or(offset, |last| {
            (last[to].end).saturating_add(offset.saturating_sub(last[from].end))
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_character_has_its_place_in_both_counts() {
        let text = "a🧾é€ b";
        let offsets = super::TextOffsets::new(text);
        for (byte, _) in text.char_indices().chain([(text.len(), ' ')]) {
            let unit = text[..byte].encode_utf16().count();
            assert_eq!(
                (offsets.units(&(0..byte)).end, offsets.byte(unit)),
                (unit, byte)
            );
        }
        assert_eq!(offsets.byte(2), "a🧾".len());
    }
}
