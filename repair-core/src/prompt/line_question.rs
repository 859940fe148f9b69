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
    let numbers: BTreeSet<_> = lines
        .iter()
        .map(|it| source.lines()[it.line].number)
        .collect();
    let keys: Vec<_> = numbers
        .iter()
        .map(|number| format!("\"L{number}\": ..."))
        .collect();
    format!(
        "{}\nHere are lines of a document, some of them numbered.\n{}\n\
         For each numbered line: does it hold such an item? A heading, a sum of items or a \
         further detail of one is no item. Answer true or false for each, as {{{}}}.",
        describe_item(schema, item),
        delimited("lines", &excerpt(source, lines)),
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

/// The asked lines with their numbers, among their context. Context is indented, so that no line of
/// the document can pass for an asked one.
fn excerpt(source: &Source, asked: &[AskedLine]) -> String {
    let lines = source.lines();
    let mut shown = BTreeSet::new();
    let mut texts = BTreeMap::<usize, Vec<&str>>::new();
    for AskedLine { line, rest } in asked {
        let whole = source.line_text(&lines[*line]);
        let text = rest.clone().and_then(|rest| source.text().get(rest));
        texts
            .entry(lines[*line].number)
            .or_default()
            .push(text.unwrap_or(whole).trim());
        shown.extend(line.saturating_sub(CONTEXT_LINES)..lines.len().min(line + CONTEXT_LINES + 1));
        shown.extend(heading_above(source, *line));
    }
    let asked: HashMap<_, _> = asked.iter().map(|it| (it.line, it)).collect();
    let mut excerpt = Vec::new();
    let mut next = 0;
    for index in shown {
        if index != next {
            excerpt.push("    ...".to_owned());
        }
        next = index + 1;
        let line = &lines[index];
        if !asked.contains_key(&index) {
            let text = clipped(source.line_text(line), MAX_CONTEXT_BYTES);
            excerpt.push(format!("    {text}"));
        } else if let Some(pieces) = texts.remove(&line.number) {
            // The sentences of one long line share its number.
            let pieces: Vec<_> = pieces
                .iter()
                .map(|it| clipped(it, MAX_ASKED_BYTES))
                .collect();
            excerpt.push(format!("L{}: {}", line.number, pieces.join(" ... ")));
        }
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
