//! Cuts a text at the edges of its evidence. The page gets no offsets, since browsers count in UTF-16.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use repair_core::Path;
use serde::Serialize;

/// A stretch of text, and the values that all of it is evidence for.
#[derive(Debug, PartialEq, Serialize)]
pub(crate) struct TextSegment<'a> {
    text: &'a str,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    paths: BTreeSet<&'a Path>,
}

/// The segments join to `text`. A span that is not a stretch of it marks nothing.
pub(crate) fn cut<'a>(
    text: &'a str,
    spans: impl IntoIterator<Item = (&'a Path, Range<usize>)>,
) -> Vec<TextSegment<'a>> {
    let mut starts = BTreeMap::from([(0, Vec::new())]);
    for (path, span) in spans {
        if text.get(span.clone()).is_some_and(|it| !it.is_empty()) {
            starts.entry(span.start).or_default().push((path, span.end));
            starts.entry(span.end).or_default();
        }
    }
    let ends = starts.keys().skip(1).copied().chain([text.len()]);
    let stretches = starts.iter().zip(ends);
    let mut open = Vec::new();
    stretches
        .filter(|((start, _), end)| *start < end)
        .map(|((&start, opened), end)| {
            open.extend(opened);
            open.retain(|&(_, closes)| closes > start);
            TextSegment {
                text: &text[start..end],
                paths: open.iter().map(|&(path, _)| path).collect(),
            }
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Writes each marked segment as `[paths:text]`.
    fn drawn(text: &str, spans: &[(&str, Range<usize>)]) -> String {
        let paths: Vec<_> = spans.iter().map(|(path, _)| Path::from(*path)).collect();
        let segments = cut(text, paths.iter().zip(spans.iter().map(|it| it.1.clone())));
        assert_eq!(segments.iter().map(|it| it.text).collect::<String>(), text);
        let draw = |TextSegment { text, paths }: &TextSegment<'_>| {
            let paths: Vec<_> = paths.iter().map(ToString::to_string).collect();
            match paths.join(",") {
                paths if paths.is_empty() => (*text).to_owned(),
                paths => format!("[{paths}:{text}]"),
            }
        };
        segments.iter().map(draw).collect()
    }

    #[test]
    fn nested_and_overlapping_spans_print_their_text_once() {
        let spans = [("a", 3..6), ("b", 3..10), ("c", 7..14)];
        assert_eq!(
            drawn("to Oak Ltd now.", &spans),
            "to [a,b:Oak][b: ][b,c:Ltd][c: now]."
        );
    }

    #[test]
    fn spans_may_touch_each_other_and_both_ends() {
        assert_eq!(drawn("abcd", &[("y", 2..4), ("x", 0..2)]), "[x:ab][y:cd]");
        assert_eq!(drawn("", &[]), "");
    }

    #[test]
    fn a_span_that_is_no_stretch_of_the_text_marks_nothing() {
        let backwards = Range { start: 5, end: 4 };
        let spans = [("a", 1..5), ("b", 4..99), ("c", 4..4), ("d", backwards)];
        assert_eq!(drawn("🧾 12", &spans), "🧾 12");
    }
}
