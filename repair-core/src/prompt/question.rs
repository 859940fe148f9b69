//! What a second reading is asked. It learns nothing of the check or of the earlier replies.

use std::fmt::Write;

use super::delimit::defused;
use super::task::delimited_parts;
use crate::issue::{Path, excerpt, printable, quoted};
use crate::json::Ordered;
use crate::message::{Document, Part, Turn};
use crate::schema::Schema;

const DEDUCTION: &str = "This field is an amount that is taken off. Where the document marks that \
    with a minus, the field has the amount without that minus.\n";

/// One value in dispute.
pub(crate) struct Question {
    pub path: Path,
    /// The other texts of its list element, which say what the element is.
    pub labels: Vec<String>,
    /// Two values, or one whose alternative is null. A model that cannot tell takes the first,
    /// so the repair's comes last.
    pub candidates: Vec<Candidate>,
    /// Whether the candidates are one amount with and without a minus, and a check subtracts it.
    /// The document cannot tell them apart, so the record's convention is stated.
    pub is_deduction: bool,
}

pub(crate) struct Candidate {
    pub value: Ordered,
    /// The row of the document that prints it.
    pub row: Option<String>,
}

/// The turn that opens a second reading, and the text of it that follows the document.
pub(crate) fn second_opening(
    document: &Document,
    schema: &Schema,
    questions: &[&Question],
) -> (Turn, String) {
    let mut text = String::new();
    for question in questions {
        question.write(schema, &mut text);
    }
    let keys = questions.iter().map(|one| format!("{}: ...", one.key()));
    _ = write!(
        text,
        "Answer with {{{}}}.",
        keys.collect::<Vec<_>>().join(", ")
    );
    let text = defused(&text);

    let mut parts = delimited_parts(document);
    match parts.last_mut() {
        Some(Part::Text(last)) => _ = write!(last, "\n{text}"),
        _ => parts.push(Part::Text(text.clone())),
    }
    (Turn::User(parts), text)
}

impl Question {
    fn key(&self) -> String {
        quoted(&self.path.to_string())
    }

    // Asked whether one value is right, a small model always says yes. So it is given both.
    fn write(&self, schema: &Schema, text: &mut String) {
        _ = write!(text, "Which of these is {}", self.key());
        if !self.labels.is_empty() {
            let labels = self.labels.iter().map(|label| quoted(&excerpt(label)));
            _ = write!(text, ", of {}", labels.collect::<Vec<_>>().join(", "));
        }
        text.push_str("?\n");
        let mut fields: Vec<_> = self.path.ancestry().collect();
        fields.reverse();
        for field in fields {
            if let Some(description) = schema.cursor().at(field).description() {
                _ = writeln!(text, "{}: {description}", field.column());
            }
        }
        if self.is_deduction {
            text.push_str(DEDUCTION);
        }
        for Candidate { value, row } in &self.candidates {
            _ = write!(text, "- {}", excerpt(&value.to_string()));
            if let Some(row) = row {
                _ = write!(text, ", in the row {}", printable(&quoted(row)));
            }
            text.push('\n');
        }
        if self.candidates.len() == 1 {
            _ = match self.path.element() {
                Some(element) => writeln!(
                    text,
                    "- null, if that is not one of the {}",
                    element.parent().column()
                ),
                None => writeln!(text, "- null, if the document gives none"),
            };
        }
    }
}
