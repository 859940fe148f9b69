//! The question on a document's lines: does each hold an item of the list?
//!
//! It says nothing of what was extracted, and asks for no values, so it cannot lead the answer.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;

use super::delimit::delimited;
use crate::document::source::{LexemeKind, Source};
use crate::grounding::rows::AskedLine;
use crate::issue::{Path, Segment};
use crate::json::Ordered;
use crate::schema::{Node, Schema, Shape};

/// How many lines are shown on each side of a line that is asked about.
const CONTEXT_LINES: usize = 2;
/// How far up the heading or header of a line's table is looked for.
const HEADING_REACH: usize = 200;
const MAX_ASKED_BYTES: usize = 1000;
const MAX_CONTEXT_BYTES: usize = 160;

/// The text of the turn that asks about `lines`. `item` is the path of an element of the list.
pub(crate) fn line_question(
    source: &Source,
    schema: &Schema,
    item: &Path,
    lines: &[AskedLine],
) -> String {
    let asked = asked_texts(source, lines);
    let keys: Vec<_> = asked.keys().map(|it| format!("\"L{it}\": ...")).collect();
    let numbered: Vec<_> = asked
        .iter()
        .map(|(number, pieces)| format!("L{number}: {}", pieces.join(" ... ")))
        .collect();
    // A small model mixes up the numbers of lines that stand among their context, so they stand apart.
    format!(
        "Here is an excerpt of a document.\n{}\n{}\nIs each of these lines such an item?\n{}\n\
         Answer true if it is, and false if it is something else, such as a heading or a total, \
         as {{{}}}.",
        delimited("excerpt", &excerpt(source, lines)),
        describe_item(schema, item),
        delimited("lines", &numbered.join("\n")),
        keys.join(", "),
    )
}

/// What an answer says of each line's number. Anything but a plain yes or no is left out.
pub(crate) fn read_line_answer(answer: &Ordered) -> HashMap<usize, bool> {
    let Ordered::Object(members) = answer else {
        return HashMap::new();
    };
    let verdicts = members.iter().filter_map(|(key, value)| {
        let number = key.trim().trim_start_matches(['L', 'l']).parse().ok()?;
        let verdict = match value {
            Ordered::Bool(verdict) => *verdict,
            Ordered::Text(word) => word.to_lowercase().parse().ok()?,
            _ => return None,
        };
        Some((number, verdict))
    });
    verdicts.collect()
}

/// The numbers of the lines that the text of a question asks about.
#[cfg(feature = "extractor")]
pub(crate) fn asked_lines(question: &str) -> impl Iterator<Item = usize> {
    question.lines().filter_map(|line| {
        let (number, _) = line.strip_prefix('L')?.split_once(": ")?;
        number.parse().ok()
    })
}

/// The item's name and description, those of its list, and its fields.
fn describe_item(schema: &Schema, item: &Path) -> String {
    let list = schema.cursor().at(item.parent());
    let mut name = item.segments().rev().find_map(|segment| match segment {
        Segment::Key(key) => Some(format!("an element of `{key}`")),
        Segment::Index(_) => None,
    });
    let mut descriptions = Vec::from_iter(list.description());
    let mut element = list.shapes().find_map(Shape::element);
    // A type may refer to itself.
    for _ in 0..=schema.definitions.len() {
        let Some(Node {
            shape, description, ..
        }) = element
        else {
            break;
        };
        descriptions.extend(description.as_deref());
        element = match shape {
            Shape::Optional(inner) => Some(inner),
            Shape::Ref(index) => {
                let definition = &schema.definitions[*index];
                name.get_or_insert_with(|| format!("a `{}`", definition.name));
                Some(&definition.node)
            }
            _ => None,
        };
    }
    let name = name.unwrap_or_else(|| format!("an element of `{}`", schema.name()));
    let mut text = format!("An item is {}.", one_line(&name));
    for description in descriptions {
        _ = write!(text, " {}", one_line(description));
    }
    let fields = list.element(0);
    for (index, key) in fields.keys().into_iter().enumerate() {
        text.push_str(if index == 0 { " It has:\n- " } else { "\n- " });
        text.push_str(&one_line(key));
        if let Some(description) = fields.field(key).description() {
            _ = write!(text, ": {}", one_line(description));
        }
    }
    text
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The text of each asked line, by its number. The sentences of one long line share that.
fn asked_texts(source: &Source, asked: &[AskedLine]) -> BTreeMap<usize, Vec<String>> {
    let mut texts = BTreeMap::<usize, Vec<String>>::new();
    for AskedLine { line, rest } in asked {
        let line = &source.lines()[*line];
        let rest = rest.clone().and_then(|rest| source.text().get(rest));
        let text = rest.unwrap_or(source.line_text(line)).trim();
        let pieces = texts.entry(line.number).or_default();
        pieces.push(clipped(text, MAX_ASKED_BYTES));
    }
    texts
}

/// The asked lines among their context. It is indented, so that no line of the document can pass
/// for a numbered one.
fn excerpt(source: &Source, asked: &[AskedLine]) -> String {
    let lines = source.lines();
    let mut shown = BTreeSet::new();
    for AskedLine { line, .. } in asked {
        shown.extend(line.saturating_sub(CONTEXT_LINES)..lines.len().min(line + CONTEXT_LINES + 1));
        shown.extend(heading_above(source, *line));
    }
    let mut excerpt = Vec::new();
    let mut next = 0;
    for index in shown {
        if index != next {
            excerpt.push("    ...".to_owned());
        }
        next = index + 1;
        let text = clipped(source.line_text(&lines[index]), MAX_CONTEXT_BYTES);
        excerpt.push(format!("    {text}"));
    }
    excerpt.join("\n")
}

/// The nearest line above that has several words and nothing else, as a table's header has.
fn heading_above(source: &Source, line: usize) -> Option<usize> {
    (0..line).rev().take(HEADING_REACH).find(|&above| {
        let lexemes = source.lexemes(above);
        lexemes.len() > 1 && lexemes.iter().all(|it| it.kind == LexemeKind::Word)
    })
}

/// One line of at most `bytes`.
fn clipped(text: &str, bytes: usize) -> String {
    let is_break = |c: char| (c.is_control() && c != '\t') || matches!(c, '\u{2028}' | '\u{2029}');
    text[..text.floor_char_boundary(bytes)]
        .trim()
        .replace(is_break, " ")
}
