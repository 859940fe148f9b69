//! A report as one page, with no script and nothing fetched.

use std::fmt::{self, Write};

use super::table::ReportTable;
use super::{Rate, Report, plot};
use crate::issue::printable;
use crate::learn::confidence::GateUnit;

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"#;

impl Report {
    /// One self-contained HTML page: the tables, the plot of error against coverage, and each wrong
    /// value beside its label.
    pub fn to_html(&self) -> String {
        let mut page = String::new();
        // Writing to a string cannot fail.
        _ = self.write_page(&mut page);
        page
    }

    fn write_page(&self, page: &mut String) -> fmt::Result {
        let title = escaped(&self.title());
        let style = include_str!("page.css");
        writeln!(
            page,
            "{HEAD}\n<title>{title}</title>\n<style>\n{style}</style>\n<h1>{title}</h1>"
        )?;
        for warning in self.warnings() {
            writeln!(page, r#"<p class="warning">{}</p>"#, escaped(&warning))?;
        }
        writeln!(page, "<dl>")?;
        for (name, rate) in self.headline() {
            let Rate { count, total } = rate;
            let percent = rate.percent();
            writeln!(
                page,
                "<div><dt>{name}</dt><dd><b>{count}</b> of {total}</dd><dd>{percent}</dd></div>"
            )?;
        }
        writeln!(
            page,
            "</dl>\n<h2>Error against coverage</h2>\n<section class=\"plots\">"
        )?;
        for unit in [GateUnit::Records, GateUnit::Values] {
            plot::write(page, &self.cuts(unit), self.total(unit), unit)?;
        }
        writeln!(page, "</section>")?;
        let [outcomes, _headline, others @ ..] = self.tables();
        let tables = [outcomes].into_iter().chain(others);
        for table in tables.filter(|table| !table.rows.is_empty()) {
            write_table(page, &table)?;
        }
        writeln!(page, "</html>")
    }
}

fn write_table(page: &mut String, table: &ReportTable) -> fmt::Result {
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
