//! A report as one page, with no script and nothing fetched.

use std::fmt::{self, Write};

use super::plot::{Plot, PlotPoint, PlotScale};
use super::table::ReportTable;
use super::{Rate, Report};
use crate::issue::printable;
use crate::learn::confidence::GateUnit;

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"#;

pub(super) const COVERAGE_HEADING: &str = "Error against coverage";
pub(super) const ERROR_AXIS: &str = "error: wrong among those that pass";

impl Report {
    /// One self-contained HTML page: the tables, each wrong value beside its label, and if there are
    /// scores, the plot of error against coverage.
    pub fn to_html(&self) -> String {
        page(&self.title(), &self.warnings(), |page| {
            write_figures(page, &self.headline())?;
            let plots = [GateUnit::Records, GateUnit::Values].map(|unit| self.plot(unit));
            write_plots(page, COVERAGE_HEADING, &plots)?;
            self.write_tables(page)
        })
    }

    /// All but the table of the headline's figures.
    pub(super) fn write_tables(&self, page: &mut String) -> fmt::Result {
        let [outcomes, _headline, others @ ..] = self.tables();
        let mut tables = [outcomes].into_iter().chain(others);
        tables.try_for_each(|table| write_table(page, &table))
    }

    fn plot(&self, unit: GateUnit) -> Plot {
        let total = self.total(unit);
        let points = self.cuts(unit).into_iter().map(|cut| PlotPoint {
            at: cut.wrong.total,
            rate: cut.wrong,
            name: format!("Wrong from a score of {}", cut.threshold),
        });
        Plot {
            across: format!("coverage: {unit} that pass, of {total}"),
            up: ERROR_AXIS,
            scale: PlotScale::ShareOf(total),
            points: points.collect(),
            bound: None,
            caption: format!(
                "In {unit}. Each point is a threshold, and the band its 95% interval."
            ),
        }
    }
}

pub(super) fn page(
    title: &str,
    warnings: &[String],
    write_body: impl FnOnce(&mut String) -> fmt::Result,
) -> String {
    let (title, style) = (escaped(title), include_str!("page.css"));
    let mut page =
        format!("{HEAD}\n<title>{title}</title>\n<style>\n{style}</style>\n<h1>{title}</h1>\n");
    // Writing to a string cannot fail.
    for warning in warnings {
        _ = writeln!(page, r#"<p class="warning">{}</p>"#, escaped(warning));
    }
    _ = write_body(&mut page);
    page + "</html>\n"
}

pub(super) fn write_figures(page: &mut String, figures: &[(&str, Rate)]) -> fmt::Result {
    writeln!(page, "<dl>")?;
    for (name, rate) in figures {
        let Rate { count, total } = rate;
        let percent = rate.percent();
        writeln!(
            page,
            "<div><dt>{name}</dt><dd><b>{count}</b> of {total}</dd><dd>{percent}</dd></div>"
        )?;
    }
    writeln!(page, "</dl>")
}

/// A plot with no points is left out, and so is a heading with no plots.
pub(super) fn write_plots(page: &mut String, heading: &str, plots: &[Plot]) -> fmt::Result {
    let mut plots = plots.iter().filter(|it| !it.points.is_empty()).peekable();
    if plots.peek().is_none() {
        return Ok(());
    }
    writeln!(page, "<h2>{heading}</h2>\n<section class=\"plots\">")?;
    plots.try_for_each(|plot| plot.write(page))?;
    writeln!(page, "</section>")
}

pub(super) fn write_table(page: &mut String, table: &ReportTable) -> fmt::Result {
    if table.rows.is_empty() {
        return Ok(());
    }
    let class = |column| {
        if column < table.text_columns {
            "words"
        } else {
            "figure"
        }
    };
    write!(page, "<section class=\"table\"><table>\n<tr>")?;
    for (column, name) in table.header.iter().enumerate() {
        write!(
            page,
            r#"<th scope="col" class="{}">{name}</th>"#,
            class(column)
        )?;
    }
    for row in &table.rows {
        write!(page, "</tr>\n<tr>")?;
        for (column, cell) in row.iter().enumerate() {
            write!(
                page,
                r#"<td dir="auto" class="{}">{}</td>"#,
                class(column),
                escaped(cell)
            )?;
        }
    }
    writeln!(page, "</tr>\n</table>")?;
    for note in table.note.iter().flat_map(|note| note.lines()) {
        writeln!(page, "<p>{}</p>", escaped(note))?;
    }
    writeln!(page, "</section>")
}

/// For the content of an element. No outside text goes into an attribute.
fn escaped(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
