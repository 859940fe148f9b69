use std::borrow::Cow;
use std::fmt;

use super::delimit::{defused, delimited};
use crate::issue::{Path, printable, quoted};
use crate::json::Ordered;
use crate::schema::{Schema, SchemaCursor};

/// A few-shot example for the prompt: what to answer, or what not to report.
///
/// ```
/// use repair_core::Example;
///
/// let good = Example::new("crate 7 weighs 40 kg", r#"{"kg":40}"#);
/// let bad = Example::negative("unwrap() in a test", "a panic is how a test fails");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example(ExampleKind);

#[derive(Clone, Debug, PartialEq, Eq)]
enum ExampleKind {
    Positive { document: String, answer: String },
    Negative { report: String, reason: String },
}

impl Example {
    /// A document and the right answer to it, as JSON.
    pub fn new(document: impl Into<String>, answer: impl Into<String>) -> Self {
        Self(ExampleKind::Positive {
            document: document.into(),
            answer: answer.into(),
        })
    }

    /// Something that the model reported and should not have, and why not.
    pub fn negative(report: impl Into<String>, reason: impl Into<String>) -> Self {
        Self(ExampleKind::Negative {
            report: report.into(),
            reason: reason.into(),
        })
    }

    /// The example without the computed fields of its answer, which may be a finished record.
    pub(super) fn without_computed(&self, schema: &Schema) -> Cow<'_, Self> {
        let ExampleKind::Positive { document, answer } = &self.0 else {
            return Cow::Borrowed(self);
        };
        let mut record = Ordered::parse(answer).unwrap_or(Ordered::Null);
        let mut paths = Vec::new();
        add_computed(&record, &schema.cursor(), &Path::root(), &mut paths);
        if paths.is_empty() {
            return Cow::Borrowed(self);
        }
        record.remove(&paths.iter().collect());
        Cow::Owned(Self::new(document, record.to_string()))
    }
}

/// Adds the paths of the computed fields in `value`, which stands at `path`.
fn add_computed(value: &Ordered, cursor: &SchemaCursor<'_>, path: &Path, paths: &mut Vec<Path>) {
    match value {
        Ordered::List(items) => {
            for (index, item) in items.iter().enumerate() {
                add_computed(item, &cursor.element(index), &path.index(index), paths);
            }
        }
        Ordered::Object(members) => {
            for (key, member) in members {
                let path = path.key(key.clone());
                let mut computed = cursor.objects().flat_map(|object| &object.computed);
                let mut asked = cursor.objects().flat_map(|object| &object.properties);
                if computed.any(|(_, it)| it.name == *key) && !asked.any(|it| it.name == *key) {
                    paths.push(path);
                } else {
                    add_computed(member, &cursor.field(key), &path, paths);
                }
            }
        }
        _ => {}
    }
}

/// The example as it stands in the prompt.
impl fmt::Display for Example {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            ExampleKind::Positive { document, answer } => {
                let (document, answer) = (delimited("example", document), defused(answer));
                write!(f, "{document}\nThe answer to this example:\n{answer}")
            }
            ExampleKind::Negative { report, reason } => {
                let [report, reason] = [report, reason].map(|text| defused(&quoted(text)));
                let (report, reason) = (printable(&report), printable(&reason));
                write!(f, "Do not report anything like {report}. Reason: {reason}")
            }
        }
    }
}
