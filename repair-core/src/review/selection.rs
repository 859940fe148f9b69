//! Reads what a person selected or typed as a value for its field, as grounding would read it.

use std::collections::BTreeSet;
use std::ops::Range;

use super::keyed::KeyedValue;
use super::rules::OpenedLetter;
use super::words::unreadable;
use super::{Error, Review};
use crate::document::source::{Conventions, Source, overlap};
use crate::document::spelling::{same_name, with_decimal_mark};
use crate::issue::Path;
use crate::json::{Exact, Ordered};
use crate::message::{Locale, Markup};
use crate::schema::{Format, Moment, SchemaCursor, Shape};
use crate::validate::ReadOptions;

/// No number or date is printed longer than this.
const MAX_FIGURE_BYTES: usize = 400;

/// What a person means as the value of a field, for [`Review::read`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Selection {
    /// These bytes of the [document's text](crate::Document::text). A part of a number or of a
    /// date stands for the whole.
    Span(Range<usize>),
    /// A text that they typed.
    Typed(String),
}

/// A kind of value that has many spellings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FigureKind {
    Number,
    Date,
}

impl<T> Review<T> {
    /// The JSON text of the value that `selection` gives the field at `path`. It edits nothing.
    ///
    /// Numbers and dates are read as grounding reads them, by the document's locale and habits.
    /// One with no reading, or with two, fails as [`Error::Unreadable`].
    pub async fn read(
        &self,
        event_id: &str,
        path: impl Into<Path>,
        selection: Selection,
    ) -> Result<String, Error> {
        let path = path.into();
        let opened = self.untyped.opened(event_id).await?;
        let value = self.untyped.rules.aside(move |rules| {
            let schema = rules.erased.schema();
            let cursor = schema.cursor().at(&path);
            let (text, readings) = match &selection {
                Selection::Typed(text) => (text.trim().to_owned(), None),
                Selection::Span(span) => {
                    let source = opened.options.indexed_source();
                    let source = source.filter(|it| it.text().get(span.clone()).is_some());
                    let no_text = || Error::Request("that is no stretch of the text".to_owned());
                    let source = source.ok_or_else(no_text)?;
                    let readings =
                        FigureKind::of(&cursor).map(|it| it.printed(source, span, &opened));
                    (text_at(source, span), readings)
                }
            };
            let Some(kind) = FigureKind::of(&cursor) else {
                return Ok(as_other(text, &cursor, &opened.options));
            };
            let readings = readings.unwrap_or_else(|| kind.typed(&text, &opened));
            kind.only(&readings, &text)
                .ok_or_else(|| Error::Unreadable(unreadable(&text, kind, &readings)))
        });
        Ok(value.await??.to_string())
    }
}

impl FigureKind {
    pub fn of(cursor: &SchemaCursor<'_>) -> Option<Self> {
        let is_number =
            |it: &Shape| matches!(it, Shape::Integer { .. } | Shape::Number | Shape::Decimal);
        if cursor.format() == Some(Format::Date) {
            Some(Self::Date)
        } else if cursor.is_always(is_number) {
            Some(Self::Number)
        } else {
            // That is how pydantic writes a `Decimal`.
            let shapes: Vec<_> = cursor.shapes().collect();
            matches!(shapes[..], [Shape::Number, Shape::Text(None)]).then_some(Self::Number)
        }
    }

    /// The value, if the readings of `text` are just one.
    pub fn only(self, readings: &BTreeSet<String>, text: &str) -> Option<Ordered> {
        let only = readings.first().filter(|_| readings.len() == 1)?.clone();
        Some(match self {
            Self::Number => Ordered::Number(with_decimals_of(text, &only).unwrap_or(only)),
            Self::Date => Ordered::Text(only),
        })
    }

    /// What the figure that `span` touches may mean where it stands.
    pub fn printed(
        self,
        source: &Source,
        span: &Range<usize>,
        opened: &OpenedLetter,
    ) -> BTreeSet<String> {
        let in_place = self.covering(source, span);
        if in_place.len() == 1 {
            return in_place;
        }
        // Of `1 250`, a person may mean the whole or a part, and shows which by what they select.
        let alone = self.alone(
            &text_at(source, span),
            opened.letter.document.locale.as_ref(),
            &opened.options,
        );
        let both: BTreeSet<_> = in_place.intersection(&alone).cloned().collect();
        let choices = [both, in_place, alone];
        choices
            .into_iter()
            .find(|it| !it.is_empty())
            .unwrap_or_default()
    }

    /// What a typed text may mean. If the document prints it just so, it means the same as there.
    fn typed(self, text: &str, opened: &OpenedLetter) -> BTreeSet<String> {
        let alone = self.alone(
            text,
            opened.letter.document.locale.as_ref(),
            &opened.options,
        );
        let Some(source) = opened.options.indexed_source().filter(|_| alone.len() > 1) else {
            return alone;
        };
        let places = source.text().match_indices(text);
        let mut there =
            places.map(|(at, _)| &self.covering(source, &(at..at + text.len())) & &alone);
        there.find(|it| !it.is_empty()).unwrap_or(alone)
    }

    /// What a text may mean with nothing around it.
    pub fn alone(
        self,
        text: &str,
        locale: Option<&Locale>,
        options: &ReadOptions,
    ) -> BTreeSet<String> {
        if text.len() > MAX_FIGURE_BYTES {
            return BTreeSet::new();
        }
        let conventions = Conventions {
            markup: Some(Markup::Plain),
            locale: locale.and_then(Locale::data),
            date_order: options.date_order,
        };
        self.covering(&Source::new(text.into(), conventions), &(0..text.len()))
    }

    /// The figures that reach into `span` and have all of its digits.
    fn covering(self, source: &Source, span: &Range<usize>) -> BTreeSet<String> {
        let digits = source.text()[span.clone()].match_indices(|c: char| c.is_ascii_digit());
        let digits: Vec<_> = digits.map(|(at, _)| span.start + at).collect();
        let covers = |plain: &Range<usize>| {
            let place = source.plain().original(plain.clone());
            overlap(&place, span) && digits.iter().all(|at| place.contains(at))
        };
        match self {
            Self::Number => (source.printed_numbers())
                .filter(|(_, places)| places.iter().any(covers))
                .map(|(number, _)| number.to_string())
                .collect(),
            Self::Date => (source.printed_dates())
                .filter(|(_, places)| places.iter().any(covers))
                .map(|(day, _)| day.to_string())
                .collect(),
        }
    }
}

/// The edited record, with each text that was typed for a number or a date read as one, if it has one reading.
pub(super) fn read_typed(
    edited: &KeyedValue,
    root: &SchemaCursor<'_>,
    opened: &OpenedLetter,
) -> Ordered {
    read_within(edited, Some(&opened.record), root, opened)
}

fn read_within(
    value: &KeyedValue,
    before: Option<&Ordered>,
    cursor: &SchemaCursor<'_>,
    opened: &OpenedLetter,
) -> Ordered {
    match value {
        KeyedValue::Object(members) => Ordered::object(members.iter().map(|(key, member)| {
            let before = before.and_then(|it| it.get(key));
            (key, read_within(member, before, &cursor.field(key), opened))
        })),
        KeyedValue::List(_) => Ordered::list(value.live_rows().enumerate().map(|(at, row)| {
            let before = before.and_then(|it| it.at(&Path::root().index(row.key)));
            read_within(&row.value, before, &cursor.element(at), opened)
        })),
        KeyedValue::Scalar(typed) => {
            let kind = FigureKind::of(cursor).filter(|_| before != Some(typed));
            let read = match (kind, typed) {
                // Where any text will do, `A 12` is one.
                (Some(FigureKind::Number), Ordered::Text(text))
                    if text.contains(char::is_alphabetic) && cursor.shapes().count() > 1 =>
                {
                    None
                }
                (Some(kind), Ordered::Text(text)) => {
                    kind.only(&kind.typed(text.trim(), opened), text)
                }
                _ => None,
            };
            let read = read.unwrap_or_else(|| typed.clone());
            // A number that was only typed again keeps its spelling, be that a text.
            let is_retyped = |before: &&Ordered| {
                kind.is_some() && number(before).is_some_and(|it| Some(it) == number(&read))
            };
            before.filter(is_retyped).cloned().unwrap_or(read)
        }
    }
}

/// The number with as many decimals as `text` gives it, so that `12,50` does not become `12.5`.
fn with_decimals_of(text: &str, number: &str) -> Option<String> {
    let digits = text.trim_matches(|c: char| !c.is_ascii_digit());
    let sign = if number.starts_with('-') { "-" } else { "" };
    let spellings = ['.', ',']
        .into_iter()
        .filter_map(|mark| with_decimal_mark(digits, mark));
    let mut signed = spellings.map(|it| format!("{sign}{it}"));
    signed.find(|it| Exact::parse(it) == Exact::parse(number) && Ordered::parse(it).is_some())
}

fn number(value: &Ordered) -> Option<Exact> {
    match value {
        Ordered::Number(digits) | Ordered::Text(digits) => Exact::parse(digits),
        _ => None,
    }
}

/// The words at `span` as a reader sees them: without markup, and on one line.
pub(super) fn text_at(source: &Source, span: &Range<usize>) -> String {
    let printed = &source.text()[span.clone()];
    let may_be_markup = printed.contains(['<', '&']) || source.markup().is_some();
    let conventions = Conventions {
        markup: if may_be_markup {
            source.markup()
        } else {
            Some(Markup::Plain)
        },
        ..Conventions::default()
    };
    let alone = Source::new(printed.into(), conventions);
    let words = alone.plain().body().replace('\u{200b}', "");
    let words = words.split_whitespace().collect::<Vec<_>>().join(" ");
    words.trim_matches(['|', ' ']).to_owned()
}

/// A value that is neither a number nor a date. What names none stays a text, for a check to refuse.
pub(super) fn as_other(text: String, cursor: &SchemaCursor<'_>, options: &ReadOptions) -> Ordered {
    if let Some(format) = cursor.format().filter(|it| it.is_moment())
        && let Ok(moment) = Moment::from_printed(&text, format, options.date_order)
    {
        return moment.to_string().into();
    }
    let named = cursor.shapes().find_map(|shape| match shape {
        Shape::Literals { names, .. } => {
            let mut names = names.iter().map(|(name, _)| name.as_str());
            names.find(|name| same_name(name, &text)).map(Ordered::from)
        }
        Shape::Bool => match text.to_lowercase().as_str() {
            "true" | "yes" => Some(true.into()),
            "false" | "no" => Some(false.into()),
            _ => None,
        },
        _ => None,
    });
    named.unwrap_or(Ordered::Text(text))
}
