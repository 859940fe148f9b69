//! Excel's XLSX. Each visible sheet is a page.

use super::package::{Links, Package};
use super::sheet::{self, Area, NumberFormats, Sheet};
use super::xml::{self, Element, Xml};
use super::{Font, drawing, tick};
use crate::FileError;
use crate::embedded::Embedded;
use crate::file::Section;
use crate::flow::Flow;
use crate::style::{Color, TextStyle};

pub(super) fn open(
    workbook: Xml<'_>,
    links: &Links,
    package: &Package<'_>,
    embedded: Embedded<'_>,
) -> Result<Vec<Box<dyn Section>>, FileError> {
    let styles = package.optional_xml(links.of_kind("styles"))?;
    let styles = xml::parse(&styles)?;
    let strings = package.optional_xml(links.of_kind("sharedStrings"))?;
    let strings = xml::parse(&strings)?;
    let mut reader = XlsxReader {
        package,
        formats: number_formats(workbook, styles.root_element(), embedded.wants_cells()),
        embedded,
        styles: cell_styles(styles.root_element()),
        is_uncalculated: workbook
            .child("calcPr")
            .is_some_and(|it| it.is_set("fullCalcOnLoad")),
        strings: strings.root_element().all("si").collect(),
    };
    let is_visible = |sheet: &Xml<'_>| matches!(sheet.attr("state"), None | Some("visible"));
    let mut pages = Vec::new();
    for sheet in workbook.all_below("sheet").filter(is_visible) {
        let part = links.named_by(sheet, "id");
        let part = part.ok_or_else(|| FileError::broken("it lacks a sheet"))?;
        let name = sheet.attr("name").unwrap_or_default();
        pages.push(reader.sheet(part)?.finish(name, &reader.embedded)?);
        reader.embedded.budget.check_pages(pages.len())?;
    }
    Ok(reader.embedded.after(pages))
}

struct XlsxReader<'a, 'e> {
    package: &'a Package<'a>,
    embedded: Embedded<'e>,
    formats: NumberFormats,
    styles: Vec<CellStyle>,
    strings: Vec<Xml<'a>>,
    /// Whether the file asks for its formulas to be worked out. A stored 0 is then a placeholder.
    is_uncalculated: bool,
}

impl XlsxReader<'_, '_> {
    fn sheet(&mut self, part: &str) -> Result<Sheet, FileError> {
        let text = self.package.xml(part)?;
        let tree = xml::parse(&text)?;
        let root = tree.root_element();
        let links = self.package.links(part)?;
        // These can put a colour behind a cell that its own style does not have.
        let is_recolored = ["tableParts", "conditionalFormatting", "picture"]
            .into_iter()
            .any(|name| {
                root.child(name)
                    .is_some_and(|it| it.has_children() || name == "picture")
            });

        let mut sheet = Sheet::default();
        for node in root.children() {
            let part = links.named_by(node, "id");
            match (node.name(), part) {
                ("sheetData", _) => self.rows(node, is_recolored, &mut sheet)?,
                ("cols", _) => hide_columns(node, &mut sheet),
                ("mergeCells", _) => node
                    .children()
                    .filter_map(area)
                    .for_each(|it| sheet.merge(it)),
                ("headerFooter", _) => margins(node, &mut sheet),
                ("drawing", Some(part)) => self.drawing(part, &mut sheet)?,
                ("legacyDrawing" | "legacyDrawingHF", Some(part)) => {
                    self.controls(part, &mut sheet)?;
                }
                _ => {}
            }
        }
        Ok(sheet)
    }

    fn rows(
        &mut self,
        data: Xml<'_>,
        is_recolored: bool,
        sheet: &mut Sheet,
    ) -> Result<(), FileError> {
        // A row or a cell that names no position follows the one before it.
        let mut next_row = 0;
        for cells in data.all("row") {
            self.embedded.budget.check_time()?;
            let row = index(cells, "r").unwrap_or(next_row);
            next_row = row + 1;
            if cells.is_set("hidden") || cells.number("ht") == Some(0.0) {
                sheet.hide_row(row);
                continue;
            }
            let mut next_column = 0;
            for cell in cells.all("c") {
                let position = cell.attr("r").and_then(position);
                let column = position.map_or(next_column, |position| position.column);
                next_column = column + 1;
                let style = self.styles.get(cell.number("s").unwrap_or(0usize));
                let mut style = style.copied().unwrap_or_default();
                if is_recolored {
                    style.text.background = None;
                }
                let content = self.cell(cell, style)?;
                sheet
                    .cells
                    .put(row, column, content, self.embedded.budget)?;
            }
        }
        Ok(())
    }

    fn cell(&mut self, cell: Xml<'_>, style: CellStyle) -> Result<Flow, FileError> {
        let value = cell.child("v").and_then(|value| value.text());
        let value = value
            .filter(|&value| !(self.is_uncalculated && value == "0" && cell.child("f").is_some()));
        let rich = |string| {
            let text = rich_text(string, style.text);
            Flow::from(self.formats.text(style.format, text.trim_end()).as_str())
        };
        let shown = match (cell.attr("t"), value) {
            (Some("inlineStr"), _) => return Ok(cell.child("is").map(rich).unwrap_or_default()),
            (Some("s"), Some(number)) => {
                let string = number
                    .parse()
                    .ok()
                    .and_then(|number: usize| self.strings.get(number));
                let string = string.ok_or_else(|| FileError::broken("it lacks a cell's text"))?;
                return Ok(rich(*string));
            }
            (Some("str"), _) if cell.child("v").is_some() => self
                .formats
                .text(style.format, &unescaped(value.unwrap_or_default())),
            (Some("b"), Some(value)) => sheet::boolean(value == "1").to_owned(),
            (Some("e"), _) if cell.attr("vm").is_some() => {
                self.embedded
                    .unread("a cell holds a picture or linked data");
                String::new()
            }
            (_, Some(value)) => match value.trim().parse() {
                Ok(number) => self.formats.number(style.format, number),
                Err(_) => value.to_owned(),
            },
            (_, None) => {
                if cell.child("f").is_some() {
                    self.embedded.unread(sheet::NO_RESULT);
                }
                String::new()
            }
        };
        let mut flow = Flow::default();
        flow.push_styled(&shown, style.text);
        Ok(flow)
    }

    /// Text boxes, diagrams and pictures. A chart shows only what cells hold.
    fn drawing(&mut self, part: &str, sheet: &mut Sheet) -> Result<(), FileError> {
        let text = self.package.xml(part)?;
        let tree = xml::parse(&text)?;
        let links = self.package.links(part)?;
        for node in tree.descendants() {
            let is_shown = || {
                let shape = node.parent().and_then(|shape| shape.below("cNvPr"));
                let is_fallback = node.ancestors().any(|it| it.name() == "Fallback");
                !is_fallback && !shape.is_some_and(|shape| shape.is_set("hidden"))
            };
            match node.name() {
                "txBody" if is_shown() => sheet.text_boxes.append(drawing::paragraphs(node)),
                "blipFill" if is_shown() => {
                    if let Some(picture) = node
                        .child("blip")
                        .and_then(|it| links.named_by(it, "embed"))
                    {
                        self.package.picture(picture, &mut self.embedded)?;
                    }
                }
                "relIds" => {
                    let diagram = self.package.optional_xml(links.named_by(node, "dm"))?;
                    sheet
                        .text_boxes
                        .append(drawing::paragraphs(xml::parse(&diagram)?.root()));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Checkboxes, radio buttons and the pictures of embedded objects, which are all drawn in VML.
    fn controls(&mut self, part: &str, sheet: &mut Sheet) -> Result<(), FileError> {
        // Excel writes line breaks here as in HTML.
        let text = self.package.xml(part)?.replace("<br>", " ");
        let Ok(tree) = xml::parse(&text) else {
            self.embedded.unread("a sheet's form controls are damaged");
            return Ok(());
        };
        let links = self.package.links(part)?;
        for shape in tree.root().all_below("shape") {
            if let Some(picture) = shape
                .child("imagedata")
                .and_then(|it| links.named_by(it, "relid"))
            {
                self.package.picture(picture, &mut self.embedded)?;
            }
            let Some(data) = shape.child("ClientData") else {
                continue;
            };
            let field = |name| {
                data.child(name)
                    .and_then(|field| field.text())
                    .unwrap_or_default()
            };
            match data.attr("ObjectType") {
                Some("Checkbox" | "Radio") => {
                    let mut content = Flow::from(tick(field("Checked").trim() == "1"));
                    content.space();
                    let label = shape.all("textbox").flat_map(|label| label.descendants());
                    for text in label.filter(Xml::is_text).filter_map(|text| text.text()) {
                        content.push_collapsed(text, TextStyle::default());
                    }
                    // The anchor begins with a column, an offset in it, and a row.
                    let anchor = |at| field("Anchor").split(',').nth(at)?.trim().parse().ok();
                    match (anchor(2), anchor(0)) {
                        (Some(row), Some(column)) => {
                            sheet
                                .cells
                                .put(row, column, content, self.embedded.budget)?;
                        }
                        _ => sheet.text_boxes.append(content),
                    }
                }
                Some("Drop" | "List") => self.embedded.unread("a sheet has a list control"),
                _ => {}
            }
        }
        Ok(())
    }
}

fn hide_columns(columns: Xml<'_>, sheet: &mut Sheet) {
    for column in columns.all("col") {
        if (column.is_set("hidden") || column.number("width") == Some(0.0))
            && let (Some(first), Some(last)) = (index(column, "min"), index(column, "max"))
        {
            sheet.hide_columns(first..=last);
        }
    }
}

fn margins(all: Xml<'_>, sheet: &mut Sheet) {
    for margin in all.children() {
        let name = margin.name();
        let is_shown = name.starts_with("odd")
            || (name.starts_with("even") && all.is_set("differentOddEven"))
            || (name.starts_with("first") && all.is_set("differentFirst"));
        let flows = if name.ends_with("Header") {
            &mut sheet.margins.headers
        } else {
            &mut sheet.margins.footers
        };
        flows.extend(
            margin
                .text()
                .filter(|_| is_shown)
                .map(|it| sheet::margin(&unescaped(it))),
        );
    }
}

/// An attribute that counts from 1, as an index from 0.
fn index(node: Xml<'_>, name: &str) -> Option<usize> {
    (node.number::<u32>(name)? as usize).checked_sub(1)
}

struct CellPosition {
    row: usize,
    column: usize,
}

/// Reads a reference such as `AB12`.
fn position(reference: &str) -> Option<CellPosition> {
    let (letters, digits) = reference.split_at(reference.find(|c: char| !c.is_ascii_uppercase())?);
    let column = letters.bytes().try_fold(0u16, |column, letter| {
        column
            .checked_mul(26)?
            .checked_add(u16::from(letter - b'A') + 1)
    });
    Some(CellPosition {
        row: digits.parse::<u32>().ok()?.checked_sub(1)? as usize,
        column: column?.checked_sub(1)?.into(),
    })
}

fn area(merge: Xml<'_>) -> Option<Area> {
    let (first, last) = merge.attr("ref")?.split_once(':')?;
    let (first, last) = (position(first)?, position(last)?);
    Some(Area {
        rows: first.row..=last.row,
        columns: first.column..=last.column,
    })
}

/// A string, each of whose runs may have a font of its own.
fn rich_text(string: Xml<'_>, cell: TextStyle) -> String {
    let mut flow = Flow::default();
    for run in [string].into_iter().chain(string.all("r")) {
        let style = run.child("rPr").map_or(cell, |font| with_font(font, cell));
        let text = run.child("t").and_then(|text| text.text());
        flow.push_styled(&unescaped(text.unwrap_or_default()), style);
    }
    flow.finish()
}

/// Excel writes a character that XML forbids as in `_x000D_`.
fn unescaped(mut rest: &str) -> String {
    let mut text = String::new();
    while let Some((before, after)) = rest.split_once("_x") {
        text += before;
        let digits = after.get(..5).and_then(|digits| digits.strip_suffix('_'));
        let code = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        match code.and_then(char::from_u32) {
            Some(c) => {
                text.push(c);
                rest = &after[5..];
            }
            None => {
                text += "_x";
                rest = after;
            }
        }
    }
    text + rest
}

#[derive(Clone, Copy, Default)]
struct CellStyle {
    format: u16,
    text: TextStyle,
}

fn number_formats(workbook: Xml<'_>, styles: Xml<'_>, is_for_data: bool) -> NumberFormats {
    let mut formats = NumberFormats::new(is_for_data);
    if workbook
        .child("workbookPr")
        .is_some_and(|it| it.is_set("date1904"))
    {
        formats.count_from_1904();
    }
    for format in listed(styles, "numFmts") {
        if let (Some(id), Some(code)) = (format.number("numFmtId"), format.attr("formatCode")) {
            formats.define(id, code);
        }
    }
    formats
}

fn cell_styles(styles: Xml<'_>) -> Vec<CellStyle> {
    let fonts = listed(styles, "fonts").into_iter();
    let fonts: Vec<_> = fonts
        .map(|font| with_font(font, TextStyle::default()))
        .collect();
    let fills: Vec<_> = listed(styles, "fills")
        .into_iter()
        .map(fill_color)
        .collect();
    let cells = listed(styles, "cellXfs").into_iter().map(|cell| {
        let number = |name| cell.number(name).unwrap_or(0usize);
        CellStyle {
            format: cell.number("numFmtId").unwrap_or(0),
            text: TextStyle {
                background: fills
                    .get(number("fillId"))
                    .copied()
                    .unwrap_or(Some(Color::WHITE)),
                ..fonts.get(number("fontId")).copied().unwrap_or_default()
            },
        }
    });
    cells.collect()
}

fn listed<'a>(styles: Xml<'a>, list: &str) -> Vec<Xml<'a>> {
    let items = styles.all(list).flat_map(|list| list.children());
    items.filter(Xml::is_element).collect()
}

fn with_font(font: Xml<'_>, style: TextStyle) -> TextStyle {
    let name = font.value_of("name").or(font.value_of("rFont"));
    TextStyle {
        is_struck: font.switch("strike") == Some(true),
        is_shifted: font
            .value_of("vertAlign")
            .is_some_and(|it| it != "baseline"),
        color: font.child("color").and_then(color),
        font: Font::named(name.unwrap_or_default()),
        ..style
    }
}

fn fill_color(fill: Xml<'_>) -> Option<Color> {
    let pattern = fill.child("patternFill")?;
    match pattern.attr("patternType") {
        None | Some("none") => Some(Color::WHITE),
        Some("solid") => color(pattern.child("fgColor")?),
        _ => None,
    }
}

/// Of a theme's colours and the palette's, only white is known.
fn color(color: Xml<'_>) -> Option<Color> {
    if color.number("tint").is_some_and(|tint: f64| tint != 0.0) {
        return None;
    }
    let is_white =
        color.attr("theme") == Some("0") || matches!(color.attr("indexed"), Some("1" | "9"));
    color
        .attr("rgb")
        .and_then(Color::parse)
        .or(is_white.then_some(Color::WHITE))
}
