//! The numbers and dates of a document as candidates. They are those that grounding finds.

use std::ops::Range;

use super::candidates::{CandidateList, PrintedSpelling, PrintedValue};
use super::context::{Cue, Describer, label};
use super::grid::{Grid, shape};
use super::hash::{ByHash, TextHash, mix};
use super::table::GroupId;
use crate::document::source::Source;
use crate::json::Ordered;

/// Counts and ranks from this on are all alike.
const MANY: usize = 5;

/// How many figures before or after a number are tried as the terms of a sum.
const OPERANDS: usize = 4;

/// One reading of a printed number or date.
struct Figure {
    value: Ordered,
    key: u64,
    /// Orders the values.
    size: f64,
    span: Range<usize>,
    terms: Range<usize>,
    /// Figures are compared with those of the same form: numbers with as many decimals, or all dates.
    form: u64,
    /// Tells apart the readings of one place.
    reading: u64,
}

impl Figure {
    /// `None` in a part of the document that the grid leaves out.
    fn new(grid: &Grid<'_>, span: &Range<usize>, value: Ordered, size: f64) -> Option<Self> {
        let (Ordered::Number(canonical) | Ordered::Text(canonical)) = &value else {
            return None;
        };
        Some(Self {
            terms: Some(grid.terms_in(span)).filter(|terms| !terms.is_empty())?,
            key: TextHash::of(canonical).value,
            span: span.clone(),
            form: 0,
            reading: 0,
            value,
            size,
        })
    }
}

pub(super) fn numbers(source: &Source, describer: Describer<'_>) -> CandidateList {
    let grid = describer.grid;
    let mut figures = Vec::new();
    for (number, spans) in source.printed_numbers() {
        let signed = number.to_string();
        // A field may hold a debit without its sign.
        let readings = [Some(&*signed), signed.strip_prefix('-')];
        for (reading, digits) in (0..).zip(readings.into_iter().flatten()) {
            let size = digits.parse().unwrap_or_default();
            figures.extend(spans.iter().filter_map(|span| {
                let figure = Figure::new(grid, span, Ordered::Number(digits.to_owned()), size)?;
                Some(Figure {
                    form: decimals(grid.text.get(span.clone())?),
                    reading: mix(reading, size.total_cmp(&0.0) as u64),
                    ..figure
                })
            }));
        }
    }
    list(figures, describer, true)
}

pub(super) fn dates(source: &Source, describer: Describer<'_>) -> CandidateList {
    let grid = describer.grid;
    let mut figures = Vec::new();
    for (date, spans) in source.printed_dates() {
        let size = f64::from(date.year()) * 366.0 + f64::from(date.day_of_year());
        figures.extend(spans.iter().filter_map(|span| {
            let mut parts = grid
                .text
                .get(span.clone())?
                .split(|c: char| !c.is_ascii_digit());
            let first = parts.find_map(|part| part.parse::<i8>().ok());
            let is_first = |part| u64::from(first == Some(part));
            Some(Figure {
                reading: mix(is_first(date.day()), is_first(date.month())),
                ..Figure::new(grid, span, date.to_string().into(), size)?
            })
        }));
    }
    list(figures, describer, false)
}

/// One more than the digits after the last point or comma, or 0 if there is neither.
fn decimals(printed: &str) -> u64 {
    let fraction = printed.rsplit_once(['.', ',']).map(|(_, after)| after);
    fraction.map_or(0, |it| {
        it.bytes().filter(u8::is_ascii_digit).count() as u64 + 1
    })
}

fn list(
    mut figures: Vec<Figure>,
    mut describer: Describer<'_>,
    are_numbers: bool,
) -> CandidateList {
    let grid = describer.grid;
    figures.sort_by_key(|it| (it.span.start, it.span.end, it.key));
    let mut places = ByHash::<u64, Vec<usize>>::default();
    for (index, figure) in figures.iter().enumerate() {
        places.entry(figure.key).or_default().push(index);
    }
    let mut sizes: Vec<_> = figures.iter().map(|it| (it.form, it.size)).collect();
    sizes.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    sizes.dedup();

    let mut value_groups = ByHash::<u64, GroupId>::default();
    for (index, figure) in figures.iter().enumerate() {
        let places = &places[&figure.key];
        let of_value = *value_groups.entry(figure.key).or_insert_with(|| {
            describer.add(Cue::Count, places.len().min(MANY) as u64);
            for &place in places.iter().take(MANY) {
                describer.add(Cue::LabelElsewhere, label(grid, figures[place].terms.start));
            }
            describer.table.close_group()
        });
        let (first, last) = (figure.terms.start, figure.terms.end - 1);
        let above = describer.above(grid.terms[first].cell);
        let below = describer.below(grid.terms[last].cell);

        describer.add_left(first);
        describer.add_right(last);
        let printed = shape(&grid.text[figure.span.clone()]);
        describer.add(Cue::Shape, printed);
        describer.add(Cue::FirstShape, grid.terms[first].shape);
        describer.add(Cue::Form, figure.form);
        describer.add(Cue::Reading, figure.reading);
        describer.add(Cue::Reading, mix(figure.reading, printed));
        let is_at = |place: Option<&usize>| u64::from(place == Some(&index));
        describer.add(Cue::Order, mix(is_at(places.first()), is_at(places.last())));
        let (smaller, larger) = rank(&sizes, figure);
        describer.add(Cue::Rank, mix(0, larger.min(MANY) as u64));
        describer.add(Cue::Rank, mix(1, smaller.min(MANY) as u64));
        if are_numbers {
            let before = figures[..index].iter().rev().take(OPERANDS);
            let after = figures[index + 1..].iter().take(OPERANDS);
            describer.add(Cue::Arithmetic, mix(0, arithmetic(figure, &before)));
            describer.add(Cue::Arithmetic, mix(1, arithmetic(figure, &after)));
        }
        let own = describer.table.close_group();
        describer.table.add_candidate([own, of_value, above, below]);
    }
    let values = figures.into_iter().map(|figure| PrintedValue {
        key: figure.key,
        span: figure.span,
        spelling: PrintedSpelling::Figure(Box::new(figure.value)),
    });
    CandidateList {
        values: values.collect(),
        table: describer.table,
    }
}

/// How many values of the figure's form are smaller, and how many larger. `sizes` is sorted.
fn rank(sizes: &[(u64, f64)], figure: &Figure) -> (usize, usize) {
    let start = sizes.partition_point(|(form, _)| *form < figure.form);
    let end = sizes.partition_point(|(form, _)| *form <= figure.form);
    let smaller = sizes[start..end].partition_point(|(_, size)| *size < figure.size);
    (smaller, (end - start).saturating_sub(smaller + 1))
}

/// A bit each for whether the figure is the sum, the difference and the product of two of `near`.
fn arithmetic<'f>(figure: &Figure, near: &(impl Iterator<Item = &'f Figure> + Clone)) -> u64 {
    let is_it = |result: f64| u64::from((result - figure.size).abs() < 0.005);
    let mut operands = near.clone().map(|it| it.size).filter(|size| *size != 0.0);
    let mut relations = 0;
    while let Some(a) = operands.next() {
        for b in operands.clone() {
            relations |= is_it(a + b) | is_it((a - b).abs()) << 1 | is_it(a * b) << 2;
        }
    }
    relations
}
