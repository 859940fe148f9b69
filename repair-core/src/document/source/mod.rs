//! A document, read once: its text without markup, its rows and cells, its numbers and dates.

mod cardinals;
mod csv;
mod dates;
mod figures;
mod fold;
mod glyphs;
mod items;
mod layout;
mod lexemes;
mod lines;
#[cfg(feature = "markup")]
mod markup;
mod numbers;
mod numeral;
mod occurrence;
mod pages;
mod plain;
mod rewrite;
mod scale;
mod sign;
mod times;
mod words;
mod years;

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use jiff::civil::{Date, Time};

use crate::document::spelling::{self, DateOrder, Locale};
use crate::json::Exact;
use crate::message::Markup;
use dates::Dates;
use numbers::Numbers;
use times::Times;

pub(crate) use figures::{are_columns, is_code};
#[cfg(feature = "extractor")]
pub(crate) use figures::{is_amount, is_figure};
pub(crate) use fold::{Folded, Gap, is_spaced_letter, is_superscript};
pub(crate) use layout::{Cell, Layout, overlap};
pub(crate) use lexemes::{Lexeme, LexemeKind};
pub(crate) use lines::{LineBreak, TextLine};
pub(crate) use occurrence::{Occurrence, Occurrences};
pub(crate) use plain::Plain;
pub(crate) use words::{GRAM, Words};

/// The cache is emptied at this size, since one source may be searched for any number of replies.
const MAX_CACHED: usize = 1 << 20;

/// What the user has said about a document.
#[derive(Clone, Copy, Default)]
pub(crate) struct Conventions {
    pub(crate) markup: Option<Markup>,
    pub(crate) locale: Option<Locale>,
    pub(crate) date_order: Option<DateOrder>,
}

/// A document's text. Each index is built when it is first needed.
///
/// `find_*` gives the occurrences of a value in order, and none overlaps another.
#[derive(Default)]
pub(crate) struct Source {
    text: Arc<str>,
    conventions: Conventions,
    plain: OnceLock<Plain>,
    breaks: OnceLock<occurrence::Breaks>,
    words: OnceLock<Words>,
    layout: OnceLock<Layout>,
    lines: OnceLock<Vec<TextLine>>,
    lexemes: OnceLock<lexemes::Lexemes>,
    dates: OnceLock<Dates>,
    times: OnceLock<Times>,
    numbers: OnceLock<Numbers>,
    /// A value that a thousand rows share is looked up once.
    cache: Mutex<HashMap<Lookup, Occurrences>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Lookup {
    Text(String),
    Number(Exact),
    Magnitude(Exact),
    Signed(Exact),
    Date(Date),
    Time(Time),
}

impl Source {
    pub(crate) fn new(text: Arc<str>, conventions: Conventions) -> Self {
        Self {
            text,
            conventions,
            ..Self::default()
        }
    }

    pub(crate) fn with_date_order(&self, order: DateOrder) -> Self {
        let date_order = Some(order);
        Self::new(
            Arc::clone(&self.text),
            Conventions {
                date_order,
                ..self.conventions
            },
        )
    }

    /// The text as it was given, which occurrences point into.
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn markup(&self) -> Option<Markup> {
        self.conventions.markup
    }

    /// A whole number in any usual spelling, with its sign.
    pub(crate) fn find_number(&self, json_number: &str) -> Occurrences {
        let Some(number) = Exact::parse(json_number) else {
            return Occurrences::default();
        };
        match self.numbers().get(&number) {
            None => Occurrences::default(),
            spans => self.cached(Lookup::Number(number), || self.occurrences(spans)),
        }
    }

    /// A number with its own sign or the opposite one.
    pub(crate) fn find_magnitude(&self, json_number: &str) -> Occurrences {
        let Some(number) = Exact::parse(json_number.trim_start_matches('-')) else {
            return Occurrences::default();
        };
        self.cached(Lookup::Magnitude(number.clone()), || {
            let mut found = self.occurrences(self.numbers().get(&number));
            found.extend(self.occurrences(self.numbers().get(&-number)));
            found
        })
    }

    /// A number with its own sign, or with none. A marker or a column may then give the sign.
    pub(crate) fn find_signed(&self, json_number: &str) -> Occurrences {
        let Some(number) = Exact::parse(json_number) else {
            return Occurrences::default();
        };
        let is_zero = number == Exact::default();
        let is_opposite = |one: &Occurrence| {
            let lexeme = self.lexeme_in(&(one.start..one.end));
            let is_negative = lexeme.and_then(|lexeme| self.is_printed_negative(lexeme));
            !is_zero && is_negative.is_some_and(|it| it != json_number.starts_with('-'))
        };
        self.cached(Lookup::Signed(number), || {
            let all = self.find_magnitude(json_number);
            all.iter()
                .filter(|one| !is_opposite(one))
                .cloned()
                .collect()
        })
    }

    /// Every number that is printed, without its sign.
    pub(crate) fn magnitudes(&self) -> Vec<Exact> {
        let all: HashSet<_> = self
            .numbers()
            .keys()
            .map(|number| number.clone().abs())
            .collect();
        let mut all = Vec::from_iter(all);
        all.sort_by_cached_key(Exact::to_string);
        all
    }

    /// A date in any usual spelling. Where nothing settles the order, `03/04/2018` spells two days.
    pub(crate) fn find_date(&self, date: Date) -> Occurrences {
        self.cached(Lookup::Date(date), || {
            self.occurrences(self.dates().days.get(&date))
        })
    }

    pub(crate) fn find_time(&self, time: Time) -> Occurrences {
        self.cached(Lookup::Time(time), || {
            self.occurrences(self.times().places(time))
        })
    }

    /// The days that the document prints, in order, unless a date in it is in doubt.
    pub(crate) fn certain_dates(&self) -> Option<Vec<Date>> {
        self.dates().certain.clone()
    }

    /// What `search` finds for the text `value`, or found the last time.
    pub(crate) fn cached_text(
        &self,
        value: &str,
        search: impl FnOnce() -> Vec<Occurrence>,
    ) -> Occurrences {
        self.cached(Lookup::Text(value.to_owned()), search)
    }

    pub(crate) fn plain(&self) -> &Plain {
        self.plain
            .get_or_init(|| Plain::new(Arc::clone(&self.text), self.conventions.markup))
    }

    pub(crate) fn words(&self) -> &Words {
        self.words.get_or_init(|| Words::new(self.plain().text()))
    }

    pub(crate) fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| Layout::new(self.plain().body()))
    }

    /// The occurrence made of these pieces of the plain text.
    pub(crate) fn occurrence(&self, pieces: &[Range<usize>]) -> Option<Occurrence> {
        let breaks = self
            .breaks
            .get_or_init(|| occurrence::Breaks::new(self.plain().text()));
        Occurrence::new(pieces, self.plain(), breaks)
    }

    fn occurrences(&self, spans: Option<&Vec<Range<usize>>>) -> Vec<Occurrence> {
        let spans = spans.into_iter().flatten();
        spans
            .filter_map(|span| self.occurrence(std::slice::from_ref(span)))
            .collect()
    }

    fn numbers(&self) -> &Numbers {
        let mark = self.conventions.locale.map(spelling::decimal_mark);
        self.numbers
            .get_or_init(|| numbers::index(self.plain().body(), self.dates(), mark))
    }

    fn dates(&self) -> &Dates {
        let Conventions {
            locale, date_order, ..
        } = self.conventions;
        self.dates
            .get_or_init(|| Dates::new(self.plain().body(), date_order, locale))
    }

    fn cached(&self, lookup: Lookup, search: impl FnOnce() -> Vec<Occurrence>) -> Occurrences {
        let cache = || self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = cache().get(&lookup) {
            return Arc::clone(known);
        }
        let found = occurrence::without_overlaps(search());
        let mut cache = cache();
        if cache.len() >= MAX_CACHED {
            cache.clear();
        }
        cache.insert(lookup, Arc::clone(&found));
        found
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}
