//! The lines that other lines fall under: titles, headings, captions and the headers of tables.
//!
//! Such a line is short, has no sum of money and is unlike its neighbours. It holds until the next
//! one in its style. A wrong guess costs only tokens, as an item counts in the part that owns its row.

use super::lines::LineDraft;
use super::shape::{label, words};
use crate::document::source::{LineBreak, is_amount, is_figure};

const MAX_BYTES: usize = 200;
const MAX_HELD: usize = 12;
/// How many lines may say what the whole document is.
const OPENING: usize = 12;
const SCALES: [&str; 5] = ["thousand", "million", "billion", "'000", "000s"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style<'a> {
    /// Of Markdown or HTML.
    Level(usize),
    /// A table's header, with its text.
    Header(&'a str),
    /// What stands next to a header, and what gives a table's unit.
    Caption,
    Scale,
    /// Known by what it opens with, as `== `, `Account:` or `Section 3`.
    Opened(&'a str),
    /// A title or a running head, which only its own words replace.
    Standing(&'a str),
    Plain {
        is_upper: bool,
        is_apart: bool,
    },
}

/// Each heading's line, with the lines that hold from there on. It marks those that are sure.
pub(super) fn find(lines: &mut [LineDraft<'_>]) -> Vec<(usize, Vec<usize>)> {
    let (mut held, mut found) = (Vec::<(usize, Style<'_>)>::new(), Vec::new());
    let (mut header, mut block, mut is_opening) = (None, 0, true);
    for at in 0..lines.len() {
        if lines[at].shape.is_heading() {
            continue;
        }
        let Some(mut style) = style(lines, at, header) else {
            is_opening &= !lines[at].shape.is_table_row();
            block = at + 1;
            continue;
        };
        let standing = Style::Standing(lines[at].text.trim());
        if (is_opening && at < OPENING && is_title(lines, at, style))
            || held.iter().any(|(_, old)| *old == standing)
        {
            style = standing;
        }
        if is_sure(lines, at, style) {
            lines[at].shape.mark_heading();
        }
        let mut is_new_table = false;
        if let Style::Header(text) = style {
            is_new_table = header.replace(text) != Some(text);
        }
        held.retain(|&(line, old)| match (old, style) {
            (Style::Level(old), Style::Level(new)) => old < new,
            (Style::Standing(old), Style::Standing(new)) if line >= OPENING => {
                !letters(old).eq(letters(new))
            }
            (Style::Opened(_) | Style::Standing(_), _) => old != style,
            // Lines that follow each other are one heading.
            _ if line >= block => true,
            (Style::Header(_), Style::Header(_)) => false,
            (Style::Caption | Style::Scale, Style::Header(_)) => !is_new_table,
            _ => old != style,
        });
        held.push((at, style));
        if held.len() > MAX_HELD {
            let is_slight =
                |(_, old): &(_, _)| matches!(old, Style::Opened(_) | Style::Plain { .. });
            let slight = held[..MAX_HELD].iter().position(is_slight);
            held.remove(slight.unwrap_or(MAX_HELD / 2));
        }
        found.push((at, held.iter().map(|(line, _)| *line).collect()));
    }
    found
}

fn style<'a>(lines: &[LineDraft<'a>], at: usize, header: Option<&str>) -> Option<Style<'a>> {
    let (line, text) = (&lines[at], lines[at].text.trim());
    if let Some(level) = level(line) {
        return Some(Style::Level(level));
    } else if header == Some(text) || is_header(lines, at, header.is_none()) {
        return Some(Style::Header(text));
    } else if text.len() > MAX_BYTES || has_money(text) || is_among_its_like(lines, at) {
        return None;
    }
    let lowercase = text.to_lowercase();
    let is_beside_header = is_header(lines, at + 1, header.is_none())
        || (at > 0 && header == Some(lines[at - 1].text.trim()));
    let opens_table = is_beside_header || is_row(lines, at + 1);
    if goes_on(lines, at) || (text.ends_with(['.', ',', ';']) && !opens_table && at > 0) {
        None
    } else if SCALES.iter().any(|scale| lowercase.contains(scale)) {
        Some(Style::Scale)
    } else if let Some(opening) = opening(text) {
        Some(Style::Opened(opening))
    } else if line.is_margin {
        Some(Style::Standing(text))
    } else if is_beside_header {
        Some(Style::Caption)
    } else {
        Some(Style::Plain {
            is_upper: is_upper(text),
            is_apart: line.gap > LineBreak::Line,
        })
    }
}

/// Whether a line of the opening is about the whole document, and not the first of many headings.
fn is_title(lines: &[LineDraft<'_>], at: usize, style: Style<'_>) -> bool {
    let has_year = words(lines[at].text).any(is_year);
    let opens_section = at > 0 && lines[at].gap > LineBreak::Line && is_row(lines, at + 1);
    match style {
        Style::Plain { .. } => has_year || !opens_section,
        Style::Caption => has_year,
        Style::Scale => !is_row(lines, at + 1) && !is_row(lines, at + 2),
        _ => false,
    }
}

/// Whether it may go unreported when it gives no item, however like the rows it looks.
fn is_sure(lines: &[LineDraft<'_>], at: usize, style: Style<'_>) -> bool {
    let (line, text) = (&lines[at], lines[at].text.trim());
    let gap = |below: usize| lines.get(at + below).map(|line| line.gap);
    let is_alone = gap(1) > Some(LineBreak::Line) && gap(2) == Some(LineBreak::Line);
    let is_louder = is_upper(text) && lines.get(at + 1).is_some_and(|it| !is_upper(it.text));
    let is_marked = text.ends_with(':') || text.starts_with("==") || is_underlined(line);
    matches!(style, Style::Level(_) | Style::Header(_))
        || (!line.shape.is_table_row()
            && (is_marked || (line.gap > LineBreak::Line && (is_alone || is_louder))))
}

fn level(line: &LineDraft<'_>) -> Option<usize> {
    let tagged = || {
        let name = line.raw.trim_start().strip_prefix("<h")?;
        name.get(..1)?.parse().ok()
    };
    let (marks, _) = line.text.trim_start().split_once(' ').unwrap_or_default();
    let is_hashes = (1..=6).contains(&marks.len()) && marks.bytes().all(|mark| mark == b'#');
    let hashes = (is_hashes && line.cells == 1).then_some(marks.len());
    hashes.or_else(tagged)
}

/// A row of names over rows of figures. Over rows of words, only markup or being first tells.
fn is_header(lines: &[LineDraft<'_>], at: usize, is_first: bool) -> bool {
    let Some(line) = lines.get(at).filter(|line| names_columns(line)) else {
        return false;
    };
    let is_rule = |rest: &str| rest.contains("--") && rest.contains('|');
    if line.raw.lines().skip(1).any(is_rule) || line.raw.contains("</th><th") {
        return true;
    } else if line.gap <= LineBreak::Line && is_row(lines, at.wrapping_sub(1)) {
        return false;
    }
    let below = || lines[at + 1..].iter().take(3);
    let has_figures = |row: &LineDraft<'_>| row.shape.is_table_row() && !names_columns(row);
    let is_over_figures = below().any(|row| has_figures(row) && line.cells * 2 > row.cells);
    let is_over_words =
        is_first && !line.shape.has_figure() && below().take(1).any(|row| row.cells == line.cells);
    is_over_figures || is_over_words
}

fn names_columns(line: &LineDraft<'_>) -> bool {
    line.cells > 1
        && label(line.text).is_none()
        && words(line.text).all(|word| !is_figure(word) || is_year(word))
}

/// Whether it is one of the lines of a table or a list. The first of a list may be its heading.
fn is_among_its_like(lines: &[LineDraft<'_>], at: usize) -> bool {
    let line = &lines[at];
    let is_like = |other: usize| {
        lines.get(other).is_some_and(|other| {
            other.shape.is_of_a_kind_with(line.shape)
                && marks(other.text) == marks(line.text)
                && is_upper(other.text) == is_upper(line.text)
        })
    };
    let [before, above, below, after] =
        [-2, -1, 1, 2].map(|by| is_like(at.wrapping_add_signed(by)));
    if line.shape.is_table_row() {
        return above || below;
    }
    let is_in_run = (above && (before || below)) || (below && after);
    is_in_run && line.gap <= LineBreak::Line && !line.text.ends_with(':')
}

/// Whether it is the rest of the sentence or the row above.
fn goes_on(lines: &[LineDraft<'_>], at: usize) -> bool {
    let indent = |line: &LineDraft<'_>| line.text.len() - line.text.trim_start().len();
    let line = &lines[at];
    lines[..at].last().is_some_and(|above| match line.gap {
        LineBreak::None => true,
        LineBreak::Line if above.shape.is_table_row() => indent(line) > indent(above),
        LineBreak::Line => !above.shape.is_terse() && !above.text.ends_with(['.', ':']),
        LineBreak::Paragraph | LineBreak::Page => false,
    })
}

fn opening(text: &str) -> Option<&str> {
    let numbered = || {
        let mut words = words(text);
        let name = words.next().filter(|name| !is_figure(name))?;
        // `March 2025` is followed by `April 2025`.
        let number = words.next().filter(|word| is_figure(word))?;
        (!is_year(number)).then_some(name)
    };
    let marks = Some(marks(text)).filter(|marks| !marks.is_empty());
    let label = label(text).filter(|_| !text.ends_with(':'));
    label.or_else(numbered).or(marks)
}

fn marks(text: &str) -> &str {
    let text = text.trim_start();
    text[..text.find(char::is_alphanumeric).unwrap_or(0)].trim_end()
}

/// `4.2` more likely numbers a section.
fn has_money(text: &str) -> bool {
    let is_section = |word: &str| word.split_once('.').is_some_and(|(_, end)| end.len() == 1);
    words(text).any(|word| is_amount(word) && !is_section(word))
}

fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| c.is_alphabetic())
}

fn is_year(word: &str) -> bool {
    matches!(word.parse(), Ok(1900..2100_u16))
}

fn is_row(lines: &[LineDraft<'_>], at: usize) -> bool {
    lines.get(at).is_some_and(|line| line.shape.is_table_row())
}

fn is_underlined(line: &LineDraft<'_>) -> bool {
    let under = line.raw.lines().nth(1).unwrap_or_default().trim();
    line.gap > LineBreak::Line && (under.starts_with("===") || under.starts_with("---"))
}

fn is_upper(text: &str) -> bool {
    text.contains(char::is_uppercase) && !text.contains(char::is_lowercase)
}
