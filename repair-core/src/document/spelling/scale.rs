//! Words that multiply the number before them, as `Mio.`, `lakh` and `万` do.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::calendar::plain;

/// What finance prints and the locale data lacks.
const MORE: [(&str, u8); 6] = [
    ("tsd", 3),
    ("mm", 6),
    ("lac", 5),
    ("lacs", 5),
    ("lakhs", 5),
    ("crores", 7),
];

#[derive(Default)]
pub(crate) struct ScaleWord {
    /// The powers of ten that it stands for. `mil` is a thousand in Spain and a million in Croatia.
    pub(crate) powers: Vec<u8>,
    /// False for an abbreviation.
    pub(crate) is_in_full: bool,
}

pub(crate) fn scale_word(word: &str) -> Option<&'static ScaleWord> {
    static WORDS: LazyLock<HashMap<String, ScaleWord>> = LazyLock::new(|| {
        let mut words: HashMap<_, ScaleWord> = HashMap::new();
        let mut add = |word: &str, power, is_in_full| {
            let entry = words.entry(plain(word)).or_default();
            if !entry.powers.contains(&power) {
                entry.powers.push(power);
            }
            entry.is_in_full |= is_in_full;
        };
        for (word, power) in MORE {
            add(word, power, word.len() > 3);
        }
        #[cfg(feature = "scale_words")]
        for &locale in super::locale::COMMON {
            cldr::each_word(&locale.to_string().replace('_', "-"), &mut add);
        }
        words
    });
    WORDS.get(&plain(word))
}

#[cfg(feature = "scale_words")]
mod cldr {
    use icu_decimal::CompactDecimalFormatter as Formatter;
    use icu_decimal::input::Decimal;
    use icu_decimal::options::CompactDecimalFormatterOptions as Options;
    use icu_locale_core::Locale;

    /// ICU only formats, so its words are learnt by having it print round numbers.
    pub(super) fn each_word(tag: &str, add: &mut impl FnMut(&str, u8, bool)) {
        let Ok(locale) = Locale::try_from_str(tag) else {
            return;
        };
        let short = Formatter::try_new_short((&locale).into(), Options::default());
        let long = Formatter::try_new_long((&locale).into(), Options::default());
        for (formatter, is_in_full) in [(short, false), (long, true)] {
            let Ok(formatter) = formatter else { continue };
            for power in 3..=12 {
                if formatter.compact_exponent_for_magnitude(power.into()) != power {
                    continue;
                }
                // These take each plural form.
                for count in [1, 2, 5] {
                    let number = Decimal::from(count * 10_u64.pow(power.into()));
                    let text = formatter.format_to_string(&number);
                    let word = text.trim_matches(|c: char| !c.is_alphabetic());
                    if !word.contains(char::is_whitespace) {
                        add(word, power, is_in_full);
                    }
                }
            }
        }
    }
}
