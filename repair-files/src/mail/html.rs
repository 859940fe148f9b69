//! The text of an HTML body. Its markup is most of its size, and is not kept.

use std::mem;

use html5gum::{StartTag, Token};

use crate::FileError;
use crate::budget::Budget;
use crate::embedded::Embedded;
use crate::flow::{Flow, Table};
use crate::office::tick;
use crate::style::TextStyle;
use crate::text::html::{attribute, is_block, tokens, without_hidden};
use crate::text::take_out_data;

const MAX_TABLE_DEPTH: usize = 128;
/// HTML's own limit on the rows or columns that a cell spans.
const MAX_SPAN: usize = 1000;

pub(super) fn read(html: &str, embedded: &mut Embedded<'_>) -> Result<Flow, FileError> {
    let html = take_out_data(&without_hidden(html, embedded.budget)?, embedded)?;
    let mut body = HtmlBody {
        budget: embedded.budget,
        flow: Flow::default(),
        tables: Vec::new(),
        lists: Vec::new(),
        style: TextStyle::default(),
        is_preformatted: false,
    };
    for token in tokens(&html) {
        body.budget.check_time()?;
        match token {
            Token::StartTag(tag) => body.start(&tag)?,
            Token::EndTag(tag) => body.end(&tag.name)?,
            Token::String(text) => body.text(&String::from_utf8_lossy(&text.value)),
            _ => {}
        }
    }
    while !body.tables.is_empty() {
        body.end(b"table")?;
    }
    Ok(body.flow)
}

struct HtmlBody<'a> {
    budget: &'a Budget,
    /// The open cell, or the body if no table is open.
    flow: Flow,
    tables: Vec<HtmlTable>,
    /// For each open list, the number of its next item, if it is numbered.
    lists: Vec<Option<usize>>,
    style: TextStyle,
    is_preformatted: bool,
}

#[derive(Default)]
struct HtmlTable {
    /// What came before the table.
    outside: Flow,
    cells: Table,
    row: usize,
    column: usize,
    next_column: usize,
    /// For each column, the first row that no cell above reaches into.
    free_from: Vec<usize>,
}

impl HtmlBody<'_> {
    fn start(&mut self, tag: &StartTag<usize>) -> Result<(), FileError> {
        if is_block(&tag.name) {
            self.flow.start_line();
        }
        match &tag.name[..] {
            b"script" | b"style" | b"title" => self.style.is_hidden = true,
            b"sup" | b"sub" => self.style.is_shifted = true,
            b"pre" => self.is_preformatted = true,
            b"br" => self.flow.end_paragraph(),
            b"ul" => self.lists.push(None),
            b"ol" => self.lists.push(Some(number(tag, "start"))),
            b"li" => match self.lists.last_mut() {
                Some(Some(next)) => {
                    self.flow.push(&format!("{next}. "));
                    *next = next.saturating_add(1);
                }
                _ => self.flow.push("• "),
            },
            b"input" => match attribute(tag, "type").as_deref() {
                Some("checkbox" | "radio") => {
                    self.flow.push(tick(attribute(tag, "checked").is_some()));
                }
                _ => self.text(&attribute(tag, "value").unwrap_or_default()),
            },
            b"table" if self.tables.len() >= MAX_TABLE_DEPTH => {
                let message = format!("its tables are nested more than {MAX_TABLE_DEPTH} deep");
                return Err(FileError::too_large(message));
            }
            b"table" => self.tables.push(HtmlTable {
                outside: mem::take(&mut self.flow),
                ..HtmlTable::default()
            }),
            b"tr" => {
                if let Some(table) = self.end_cell()? {
                    table.row += 1;
                    table.next_column = 0;
                }
            }
            b"td" | b"th" => {
                let columns = number(tag, "colspan").clamp(1, MAX_SPAN);
                let rows = number(tag, "rowspan").clamp(1, MAX_SPAN);
                self.budget.spend((columns * size_of::<usize>()) as u64)?;
                if let Some(table) = self.end_cell()? {
                    table.start_cell(rows, columns);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, name: &[u8]) -> Result<(), FileError> {
        match name {
            b"script" | b"style" | b"title" => self.style.is_hidden = false,
            b"sup" | b"sub" => self.style.is_shifted = false,
            b"pre" => self.is_preformatted = false,
            b"ul" | b"ol" => _ = self.lists.pop(),
            b"table" => {
                self.end_cell()?;
                if let Some(table) = self.tables.pop() {
                    self.flow = table.outside;
                    self.flow.append(table.cells.into_flow(self.budget)?);
                }
            }
            _ => {}
        }
        if is_block(name) {
            self.flow.start_line();
        }
        Ok(())
    }

    fn text(&mut self, text: &str) {
        if self.is_preformatted {
            self.flow.push_styled(text, self.style);
        } else {
            self.flow.push_collapsed(text, self.style);
        }
    }

    /// Gives the table that the cell belongs to, if any is open.
    fn end_cell(&mut self) -> Result<Option<&mut HtmlTable>, FileError> {
        let Some(table) = self.tables.last_mut() else {
            return Ok(None);
        };
        let content = mem::take(&mut self.flow);
        table
            .cells
            .put(table.row, table.column, content, self.budget)?;
        Ok(Some(table))
    }
}

impl HtmlTable {
    fn start_cell(&mut self, rows: usize, columns: usize) {
        let later = self.free_from.iter().skip(self.next_column);
        self.column = self.next_column + later.take_while(|&&row| row > self.row).count();
        self.next_column = self.column + columns;
        self.free_from
            .resize(self.free_from.len().max(self.next_column), 0);
        self.free_from[self.column..self.next_column].fill(self.row + rows);
    }
}

fn number(tag: &StartTag<usize>, name: &str) -> usize {
    let number = attribute(tag, name).and_then(|value| value.trim().parse().ok());
    number.unwrap_or(1)
}
