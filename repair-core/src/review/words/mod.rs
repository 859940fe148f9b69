//! Issues as sentences for a person who has never seen the type's code, to stand at their fields.

mod check;
mod figures;
mod names;
mod pattern;

use std::ops::Range;

pub(super) use figures::unreadable;
pub(super) use names::field_labels;

use crate::dead_letter::Letter;
use crate::document::spelling::decimal_mark;
use crate::issue::{Code, Evidence, Issue, Path, excerpt};
use crate::json::Ordered;
use crate::message::{Document, Locale};
use crate::schema::{Format, Rule, Schema};
use crate::validate::{ErasedSchema, Explanation, ReadOptions};

use super::selection::FigureKind;

/// How many of an item's values tell which it is.
const ITEM_VALUES: usize = 3;

/// A piece of a sentence. If it names a value, a page can make it a link.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Phrase {
    /// Its words.
    pub text: String,
    /// The value or the list that it names.
    pub path: Option<Path>,
    /// The bytes of the document's text that print that value, or the amounts of that sum.
    pub spans: Vec<Range<usize>>,
}

impl Phrase {
    pub(super) fn joined(phrases: &[Self]) -> String {
        phrases.iter().map(|phrase| phrase.text.as_str()).collect()
    }

    fn plain(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            path: None,
            spans: Vec::new(),
        }
    }
}

/// Words the issues of one record.
pub(super) struct Sentences<'a> {
    pub schema: &'a Schema,
    pub options: &'a ReadOptions,
    locale: Option<Locale>,
    evidence: &'a [Evidence],
}

impl<'a> Sentences<'a> {
    pub fn new(
        schema: &'a Schema,
        letter: &Letter,
        options: &'a ReadOptions,
        evidence: &'a [Evidence],
    ) -> Self {
        Self {
            schema,
            options,
            locale: letter.document.locale.clone(),
            evidence,
        }
    }

    /// What a rule asks for.
    pub fn problem(&self, issue: &Issue, explanations: &[Explanation]) -> Vec<Phrase> {
        match explanations.iter().find(|it| it.explains(issue)) {
            Some(explanation) => check::sentence(explanation, self),
            None => vec![Phrase::plain(self.rule(issue))],
        }
    }

    /// Why the extraction doubted a value.
    pub fn doubt(&self, issue: &Issue, explanations: &[Explanation]) -> Vec<Phrase> {
        let sentence = match issue.code() {
            Code::Illegible => "The scan is hard to read here.",
            // A value that is printed, but not in its row, has words of its own.
            Code::Ungrounded if issue.expected().starts_with("must stand in the") => {
                "This value was not found in the document."
            }
            Code::Unchecked => "This value could not be checked, since the document is a picture.",
            Code::LowConfidence => "The model was unsure of this value.",
            Code::Absent => "The model said that the document does not give this.",
            Code::Syntax | Code::Ambiguous => "The model's answer could not be read.",
            Code::Truncated => "The model's answer stopped before its end.",
            _ => return self.problem(issue, explanations),
        };
        vec![Phrase::plain(sentence)]
    }

    fn rule(&self, issue: &Issue) -> String {
        let expected = issue.expected().trim_end_matches('.');
        let cursor = self.schema.cursor().at(issue.path());
        let typed = match issue.received().and_then(Ordered::parse) {
            Some(Ordered::Text(text)) => Some(text),
            _ => None,
        };
        if let (Code::TypeMismatch | Code::Format, Some(kind), Some(text)) =
            (issue.code(), FigureKind::of(&cursor), &typed)
            && let readings = kind.alone(text, self.locale.as_ref(), self.options)
            && readings.len() != 1
        {
            return unreadable(text, kind, &readings);
        }
        if let Some(rest) = expected.strip_prefix("must match /") {
            let (source, condition) = match rest.rsplit_once("/ when ") {
                Some((source, when)) => (source, format!(" when {}", in_words(when))),
                None => (rest.strip_suffix('/').unwrap_or(rest), String::new()),
            };
            let example = cursor.rules().find_map(|rule| match rule {
                Rule::Example(example) => Some(format!(", as in {}", example.0)),
                _ => None,
            });
            let demand = pattern::demand(source);
            let demand =
                demand.unwrap_or_else(|| "must have the form that is usual for it".to_owned());
            return format!("This {demand}{}{condition}.", example.unwrap_or_default());
        }
        match (issue.code(), cursor.format()) {
            (Code::Absent, _) => "This is required, and has no value.".to_owned(),
            (Code::Missing, _) if expected == "is required" => {
                "This is required, and has no value.".to_owned()
            }
            (Code::Format | Code::TypeMismatch, Some(format))
                if let Some(demand) = demand_of(format) =>
            {
                format!("This {demand}.")
            }
            (Code::CrossField, _) => sentence(&in_words(expected)),
            (Code::Custom, _) => sentence(expected),
            _ => sentence(&match expected.split_once(" when ") {
                Some((rule, when)) => format!("{} when {}", without_jargon(rule), in_words(when)),
                None => without_jargon(expected),
            }),
        }
    }

    fn decimal_mark(&self) -> char {
        let locale = self.locale.as_ref().and_then(Locale::data);
        locale.map_or('.', decimal_mark)
    }
}

/// Why a letter needs a person.
pub(super) fn reason(letter: &Letter, erased: &dyn ErasedSchema) -> String {
    let Some(issue) = letter.issues.iter().next() else {
        return letter.last_error.clone();
    };
    let mut options = ReadOptions::new().without_validators();
    options.explains_checks = true;
    let is_check = matches!(issue.code(), Code::CrossField | Code::NeedsReview);
    let record = letter.record.as_deref().filter(|_| is_check);
    let explanations = record.map(|it| erased.read(it, &options).explanations);
    let explanations = explanations.unwrap_or_default();
    let sentences = Sentences::new(erased.schema(), letter, &options, &[]);
    let doubt = Phrase::joined(&sentences.doubt(issue, &explanations));
    let names_its_fields = explanations.iter().any(|it| it.explains(issue));
    if issue.path().is_root() || (names_its_fields && issue.path().element().is_none()) {
        return doubt;
    }
    format!("{}: {doubt}", names::of_path(erased.schema(), issue.path()))
}

/// For the letter of one item of a list, its first values, or else its last line.
pub(super) fn item(letter: &Letter) -> Option<String> {
    letter.stretch.as_ref()?;
    let mut values = Vec::new();
    if let Some(record) = letter.record.as_deref().and_then(Ordered::parse) {
        record.for_each_scalar(Path::root(), &mut |_, value| match value {
            Ordered::Text(text) | Ordered::Number(text) => values.push(text.clone()),
            _ => {}
        });
    }
    values.truncate(ITEM_VALUES);
    if values.is_empty() {
        values.extend(last_line(&letter.document));
    }
    Some(excerpt(&values.join(", ")))
}

fn last_line(document: &Document) -> Option<String> {
    let text = document.text()?;
    let words: Vec<_> = text.trim_end().lines().last()?.split_whitespace().collect();
    Some(words.join(" "))
}

/// The formats whose words for a model are of no use to a person.
fn demand_of(format: Format) -> Option<&'static str> {
    Some(match format {
        Format::Date => "must be a date, such as 31 January 2026",
        Format::Time | Format::LocalTime => "must be a time of day, such as 14:30:00",
        Format::LocalDateTime => "must be a date with a time, such as 2026-01-31 14:30",
        Format::DateTime => {
            "must be a date with a time and its zone, such as 2026-01-31 14:30 +01:00"
        }
        Format::Uri => "must be a whole web address, such as https://example.com",
        Format::Iban => "is no IBAN: a character is wrong or missing, or a letter is not a capital",
        Format::Isin => "is no ISIN: a character is wrong or missing, or a letter is not a capital",
        _ => return None,
    })
}

fn without_jargon(expected: &str) -> String {
    match expected {
        "must be an integer" => "must be a whole number",
        "must be a string" => "must be a text",
        "must be true or false" => "must be yes or no",
        "must be an object" => "must be filled in field by field",
        "must be null" => "must be empty",
        _ => expected,
    }
    .to_owned()
}

/// A condition that comes as text in the language of checks.
fn in_words(code: &str) -> String {
    let code = code
        .replace("!= null", "is given")
        .replace("== null", "is empty");
    let words = code.split(' ').map(|word| match word {
        "==" => "is".to_owned(),
        "!=" => "is not".to_owned(),
        "<" => "is less than".to_owned(),
        "<=" => "is at most".to_owned(),
        ">" => "is more than".to_owned(),
        ">=" => "is at least".to_owned(),
        "&&" => "and".to_owned(),
        "||" => "or".to_owned(),
        "*" => "times".to_owned(),
        name if name.starts_with(char::is_alphabetic) => name.replace(['_', '.'], " "),
        other => other.to_owned(),
    });
    words.collect::<Vec<_>>().join(" ")
}

/// An issue's words are written to follow its path, so they may lack a subject.
fn sentence(expected: &str) -> String {
    let verbs = ["must ", "is ", "has ", "lacks ", "may "];
    if verbs.iter().any(|verb| expected.starts_with(verb)) {
        format!("This {expected}.")
    } else {
        format!("{}.", capitalised(expected))
    }
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    let capital = letters.next().into_iter().flat_map(char::to_uppercase);
    capital.chain(letters).collect()
}
