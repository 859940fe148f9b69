//! Shows a reply with each bad value underlined.

use std::collections::BTreeMap;
use std::fmt;

use miette::{Diagnostic, LabeledSpan, NamedSource, SourceCode};

use super::{Issue, Issues, printable};

/// With more labels than this, the reply can no longer be read.
const MAX_SHOWN: usize = 50;
/// Models write JSON on one long line. It is broken at the first comma past this column.
const SOFT_WIDTH: usize = 56;
const HARD_WIDTH: usize = 96;

/// A reply and its issues, for [`miette`] to draw. [`Issues::diagnostic`] makes one.
///
/// Long lines of the reply are broken, and characters that could steer a terminal are escaped.
#[derive(Clone, Debug)]
pub struct ReplyDiagnostic {
    reply: NamedSource<String>,
    labels: Vec<LabeledSpan>,
    /// A line for each issue that has no place in the reply.
    notes: Vec<String>,
    count: usize,
}

impl Issues {
    /// A diagnostic that underlines each issue in `reply`, the text that they were found in.
    ///
    /// It needs the feature `miette`.
    ///
    /// ```
    /// use repair_core::Extractable;
    ///
    /// let reply = r#"[80, "http", 70000]"#;
    /// if let Err(issues) = Vec::<u16>::from_reply(reply) {
    ///     eprintln!("{:?}", miette::Report::new(issues.diagnostic(reply)));
    /// }
    /// ```
    pub fn diagnostic(&self, reply: &str) -> ReplyDiagnostic {
        let span_of = |issue: &Issue| {
            let span = issue.span()?;
            (!reply.get(span.clone())?.is_empty()).then_some(span)
        };
        let shown = || self.iter().take(MAX_SHOWN);
        let edges = shown().filter_map(span_of);
        let mut offsets = edges
            .flat_map(|span| [(span.start, 0), (span.end, 0)])
            .collect();
        let text = lay_out(reply, &mut offsets);

        let mut labels = Vec::new();
        let mut notes = Vec::new();
        for issue in shown() {
            let Some(span) = span_of(issue) else {
                notes.push(issue.to_string());
                continue;
            };
            // A missing key points at its whole object, of which the first line is enough.
            let start = offsets[&span.start];
            let first_line = text[start..offsets[&span.end]].lines().next();
            let expected = printable(issue.expected());
            let label = format!("{}: [{}] {expected}", issue.path(), issue.code());
            labels.push(LabeledSpan::new(
                Some(label),
                start,
                first_line.map_or(0, str::len),
            ));
        }
        if self.len() > MAX_SHOWN {
            notes.push(format!("{} more are not shown", self.len() - MAX_SHOWN));
        }
        ReplyDiagnostic {
            reply: NamedSource::new("reply", text),
            labels,
            notes,
            count: self.len(),
        }
    }
}

/// The reply as it is shown. Fills in `offsets`, which maps bytes of the reply to bytes of that text.
fn lay_out(reply: &str, offsets: &mut BTreeMap<usize, usize>) -> String {
    let mut text = String::with_capacity(reply.len());
    let mut offsets = offsets.iter_mut().peekable();
    let mut column = 0;
    for (at, c) in reply.char_indices() {
        if c != '\n' && (column >= HARD_WIDTH || (column >= SOFT_WIDTH && text.ends_with(','))) {
            text.push('\n');
            column = 0;
        }
        if let Some((_, shown_at)) = offsets.next_if(|(offset, _)| **offset == at) {
            *shown_at = text.len();
        }
        match c {
            '\n' => text.push(c),
            '\t' => text.push(' '),
            '\r' if reply[at..].starts_with("\r\n") => {}
            _ => text.push_str(&printable(&reply[at..at + c.len_utf8()])),
        }
        column = if c == '\n' { 0 } else { column + 1 };
    }
    offsets.for_each(|(_, shown_at)| *shown_at = text.len());
    text
}

impl fmt::Display for ReplyDiagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.count {
            1 => write!(f, "the reply has 1 issue"),
            count => write!(f, "the reply has {count} issues"),
        }
    }
}

impl std::error::Error for ReplyDiagnostic {}

impl Diagnostic for ReplyDiagnostic {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&self.reply)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        (!self.notes.is_empty()).then(|| Box::new(self.notes.join("\n")) as _)
    }
}
