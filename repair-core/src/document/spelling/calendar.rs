//! The names of months and weekdays.

use std::collections::HashMap;
use std::sync::LazyLock;

use jiff::civil::Weekday;
use unicode_normalization::UnicodeNormalization;

use super::locale::{self, COMMON, Locale};

/// What documents print and the locale data lacks.
const MORE_MONTHS: [(&str, i8); 4] = [("maerz", 3), ("mrz", 3), ("avr", 4), ("sept", 9)];
const MORE_WEEKDAYS: [(&str, i8); 3] = [("tues", 2), ("thur", 4), ("thurs", 4)];

/// What a word may mean as the name of a month.
#[derive(Clone, Default)]
pub(super) struct MonthName {
    /// From 1 for January. `listopad` is November in Poland and October in Croatia.
    pub(super) months: Vec<i8>,
    /// False for what may well be another word, as `set` and `ago` are.
    pub(super) is_sure: bool,
}

impl MonthName {
    fn add(&mut self, month: i8, is_sure: bool) {
        if !self.months.contains(&month) {
            self.months.push(month);
        }
        self.is_sure |= is_sure;
    }
}

#[derive(Default)]
struct Months {
    names: HashMap<String, MonthName>,
    /// The full names without their endings.
    stems: HashMap<String, MonthName>,
}

static MONTHS: LazyLock<Months> = LazyLock::new(|| {
    let mut known = Months::default();
    for &locale in COMMON {
        for (name, month, is_full) in months_of(locale) {
            if let Some((end, _)) = name.char_indices().rev().nth(1).filter(|_| is_full) {
                let stem = if end >= 5 { &name[..end] } else { &name };
                let entry = known.stems.entry(stem.to_owned()).or_default();
                entry.add(month, false);
            }
            let entry = known.names.entry(name).or_default();
            entry.add(month, is_full || locale == Locale::en_US);
        }
    }
    for (name, month) in MORE_MONTHS {
        let entry = known.names.entry(name.to_owned()).or_default();
        entry.add(month, true);
    }
    known
});

/// The stated locale decides what its own names mean.
pub(super) fn month(word: &str, locale: Option<Locale>) -> Option<MonthName> {
    if word.len() < 3 {
        return None;
    }
    let word = plain(word);
    let common = MONTHS.names.get(&word);
    let asked = locale
        .filter(|locale| common.map_or(!COMMON.contains(locale), |name| name.months.len() > 1));
    match asked.and_then(|locale| months_of(locale).find(|(name, ..)| *name == word)) {
        Some((_, month, _)) => Some(MonthName {
            months: vec![month],
            is_sure: true,
        }),
        None => common.cloned(),
    }
}

/// A full name with another ending, as Finnish `maaliskuuta` and Slovak `septembra` have.
pub(super) fn inflected_month(word: &str) -> Option<MonthName> {
    let word = plain(word);
    let ends = word.char_indices().rev().take(4).map(|(end, _)| end);
    let mut stems = ends.filter(|&end| end >= 5).map(|end| &word[..end]);
    stems.find_map(|stem| MONTHS.stems.get(stem)).cloned()
}

/// Each name with its month, and whether it is written in full.
fn months_of(locale: Locale) -> impl Iterator<Item = (String, i8, bool)> {
    let full = locale::months(locale).map(|names| (names, true));
    let short = locale::short_months(locale).map(|names| (names, false));
    full.into_iter().chain(short).flat_map(|(names, is_full)| {
        names.iter().zip(1..).filter_map(move |(name, month)| {
            // Catalan has `de març` and `d’abril`.
            let word = name.trim().rsplit([' ', '’']).next()?.trim_end_matches('.');
            (word.len() >= 3).then(|| (plain(word), month, is_full))
        })
    })
}

/// Any language's full name, or the English short one.
pub(super) fn weekday(word: &str) -> Option<Weekday> {
    static DAYS: LazyLock<HashMap<String, i8>> = LazyLock::new(|| {
        let english = locale::weekdays(Locale::en_US)
            .iter()
            .map(|name| &name[..3]);
        let all = COMMON.iter().map(|&locale| locale::weekdays(locale));
        let names = all.flat_map(|names| names.iter().copied().zip(0..));
        let names = names.chain(english.zip(0..)).chain(MORE_WEEKDAYS);
        names.map(|(name, day)| (plain(name), day)).collect()
    });
    Weekday::from_sunday_zero_offset(*DAYS.get(&plain(word))?).ok()
}

/// In lower case and without accents, which capitals and old systems leave out.
pub(super) fn plain(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    let letters = word.nfd().filter(|c| !('\u{300}'..='\u{36f}').contains(c));
    // The way through upper case joins ı with i and ς with σ.
    let upper = letters.flat_map(char::to_uppercase);
    upper.flat_map(char::to_lowercase).collect()
}
