//! Finds a value of a record in a source, when no type says what kind of value it is.

use crate::document::source::{Occurrences, Source};
use crate::json::{Ordered, is_decimal};

impl Source {
    /// Where a number or a string is printed. A string that holds a date, a time or a decimal is
    /// found in any spelling of that, and failing that as a text.
    pub(crate) fn find_value(&self, value: &Ordered) -> Occurrences {
        match value {
            Ordered::Number(number) => self.find_number(number),
            Ordered::Text(text) => self
                .find_by_meaning(text)
                .filter(|found| !found.is_empty())
                .unwrap_or_else(|| self.find_text(text)),
            _ => Occurrences::default(),
        }
    }

    fn find_by_meaning(&self, text: &str) -> Option<Occurrences> {
        if is_decimal(text) {
            return Some(self.find_number(text));
        }
        // The separators are required, since `20240131` is more often an invoice's number.
        match text.as_bytes() {
            [_, _, b':', ..] => Some(self.find_time(text.parse().ok()?)),
            [_, _, _, _, b'-', _, _, b'-', _, _]
            | [
                _,
                _,
                _,
                _,
                b'-',
                _,
                _,
                b'-',
                _,
                _,
                b'T' | b't' | b' ',
                _,
                _,
                b':',
                ..,
            ] => Some(self.find_date(text[..10].parse().ok()?)),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::document::source::{Conventions, Source};
    use crate::json::Ordered;

    #[test]
    fn a_string_is_found_by_what_it_holds() {
        let text = "Invoice 20240229 of 31 Jan 2024, 8:05 PM. Agent 007 owes 1,240.50 for 7 days.";
        let source = Source::new(text.into(), Conventions::default());
        for (value, printed) in [
            ("20240229", "20240229"),
            ("2024-01-31", "31 Jan 2024"),
            ("2024-01-31T20:05:00Z", "31 Jan 2024"),
            ("20:05:00", "8:05 PM"),
            ("1240.5", "1,240.50"),
            ("007", "007"),
            ("agent", "Agent"),
        ] {
            let found = source.find_value(&Ordered::Text(value.to_owned()));
            let found: Vec<_> = found.iter().map(|one| &text[one.start..one.end]).collect();
            assert_eq!(found, [printed]);
        }
    }
}
