//! What is wrong with a declaration, and where.

use crate::token::Span;

/// A longer name is cut short in a message, and is near to no other.
const MAX_SHOWN_CHARS: usize = 60;
/// How many of the known names a message lists.
const MAX_LISTED: usize = 30;

#[derive(Clone, Debug)]
pub struct Mistake {
    pub span: Span,
    /// It says what to write instead, where that can be known.
    pub message: String,
}

pub(crate) type Parsed<T> = Result<T, Mistake>;

impl Mistake {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self {
            span,
            message: message.into(),
        }
    }

    /// `what` is the kind of name, such as `attribute`.
    pub(crate) fn unknown(span: Span, what: &str, name: &str, known: &[&str]) -> Self {
        let advice = suggestion(name, known);
        let name = shortened(name);
        Self::new(span, format!("unknown {what} `{name}`; {advice}"))
    }
}

pub(crate) fn refuse<T>(span: Span, message: impl Into<String>) -> Parsed<T> {
    Err(Mistake::new(span, message))
}

pub(crate) fn shortened(text: &str) -> String {
    match text.char_indices().nth(MAX_SHOWN_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// What to say after an unknown name: the nearest of the `known` ones, or else all of them.
pub(crate) fn suggestion(name: &str, known: &[&str]) -> String {
    let name = shortened(name);
    let known: Vec<_> = known.iter().map(|known| shortened(known)).collect();
    let distances = known
        .iter()
        .map(|known| (edit_distance(&name, known), known));
    match distances.min() {
        Some((distance, nearest)) if distance <= name.len().div_ceil(3) => {
            format!("did you mean `{nearest}`?")
        }
        _ if known.len() > MAX_LISTED => {
            let first = known[..MAX_LISTED].join("`, `");
            format!("expected one of `{first}` and others")
        }
        _ => format!("expected one of `{}`", known.join("`, `")),
    }
}

fn edit_distance(a: &str, b: &str) -> usize {
    let mut row: Vec<usize> = (0..=b.len()).collect();
    for (i, x) in a.bytes().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], i + 1);
        for (j, y) in b.bytes().enumerate() {
            let cost = (diagonal + usize::from(x != y))
                .min(row[j] + 1)
                .min(row[j + 1] + 1);
            diagonal = std::mem::replace(&mut row[j + 1], cost);
        }
    }
    row[b.len()]
}
