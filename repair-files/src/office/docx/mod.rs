//! Word's DOCX, as it reads with its tracked changes accepted.

mod lists;
mod styles;

use std::collections::{HashMap, HashSet};

use super::package::{Links, Package};
use super::xml::{self, Element, Xml};
use super::{Font, drawing, tick};
use crate::FileError;
use crate::embedded::Embedded;
use crate::file::Section;
use crate::flow::{Flow, Margins, Table};
use crate::style::TextStyle;
use lists::WordLists;
use styles::WordStyles;

/// Word's own limit on fields within fields.
const MAX_FIELD_DEPTH: usize = 20;

pub(super) fn open(
    document: Xml<'_>,
    links: &Links,
    package: &Package<'_>,
    embedded: Embedded<'_>,
) -> Result<Vec<Box<dyn Section>>, FileError> {
    let styles = package.optional_xml(links.of_kind("styles"))?;
    let styles = xml::parse(&styles)?;
    let numbering = package.optional_xml(links.of_kind("numbering"))?;
    let numbering = xml::parse(&numbering)?;
    let mut reader = DocxReader {
        package,
        embedded,
        styles: WordStyles::new(styles.root_element()),
        lists: WordLists::new(numbering.root_element()),
        is_paper_bare: is_paper_bare(document),
        fields: Vec::new(),
        notes: HashMap::new(),
    };
    let margins = reader.margins(document, links)?;
    let mut body = reader.story(document, links)?;
    for kind in ["footnote", "endnote"] {
        body.append(reader.notes(kind, links)?);
    }
    Ok(reader.embedded.after([margins.around(body)]))
}

fn is_paper_bare(part: Xml<'_>) -> bool {
    !part
        .descendants()
        .any(|node| matches!(node.name(), "anchor" | "pict" | "background"))
}

struct DocxReader<'a, 'e> {
    package: &'a Package<'a>,
    embedded: Embedded<'e>,
    styles: WordStyles<'a>,
    lists: WordLists<'a>,
    is_paper_bare: bool,
    /// The open fields, from the outermost.
    fields: Vec<FieldStage>,
    /// The number of each footnote and endnote that the text refers to, by its kind and id.
    notes: HashMap<(&'static str, String), usize>,
}

/// A field has an instruction, which is not shown, and then its result.
#[derive(PartialEq, Eq)]
enum FieldStage {
    Instruction,
    Result,
}

impl DocxReader<'_, '_> {
    /// The headers and footers that some section shows.
    fn margins(&mut self, document: Xml<'_>, links: &Links) -> Result<Margins, FileError> {
        let settings = self.package.optional_xml(links.of_kind("settings"))?;
        let has_even = xml::parse(&settings)?
            .root_element()
            .switch("evenAndOddHeaders");
        let mut margins = Margins::default();
        let mut seen = HashSet::new();
        for section in document.all_below("sectPr") {
            for (kind, is_shown) in [
                ("first", section.switch("titlePg")),
                ("default", Some(true)),
                ("even", has_even),
            ] {
                let is_wanted = |it: &Xml<'_>| {
                    is_shown == Some(true) && it.attr("type").unwrap_or("default") == kind
                };
                for reference in section.children().filter(is_wanted) {
                    let flows = match reference.name() {
                        "headerReference" => &mut margins.headers,
                        "footerReference" => &mut margins.footers,
                        _ => continue,
                    };
                    if let Some(part) = links
                        .named_by(reference, "id")
                        .filter(|&part| seen.insert(part))
                    {
                        let text = self.package.xml(part)?;
                        let tree = xml::parse(&text)?;
                        self.is_paper_bare &= is_paper_bare(tree.root());
                        flows.push(self.story(tree.root(), &self.package.links(part)?)?);
                    }
                }
            }
        }
        Ok(margins)
    }

    fn notes(&mut self, kind: &'static str, links: &Links) -> Result<Flow, FileError> {
        let mut flow = Flow::default();
        let Some(part) = links.of_kind(&format!("{kind}s")) else {
            return Ok(flow);
        };
        let text = self.package.xml(part)?;
        let tree = xml::parse(&text)?;
        let links = self.package.links(part)?;
        for note in tree.root_element().all(kind) {
            let id = note.attr("id").unwrap_or_default().to_owned();
            if let Some(&number) = self.notes.get(&(kind, id)) {
                let text = self.story(note, &links)?.finish();
                flow.push(&format!("[{number}] {}", text.trim_start()));
            }
        }
        Ok(flow)
    }

    /// The body, a header or a note.
    fn story(&mut self, root: Xml<'_>, links: &Links) -> Result<Flow, FileError> {
        let mut flow = Flow::default();
        self.children(
            root,
            TextStyle::on_paper(self.is_paper_bare),
            links,
            &mut flow,
        )?;
        Ok(flow)
    }

    fn children(
        &mut self,
        parent: Xml<'_>,
        style: TextStyle,
        links: &Links,
        flow: &mut Flow,
    ) -> Result<(), FileError> {
        parent
            .children()
            .try_for_each(|child| self.element(child, style, links, flow))
    }

    fn element(
        &mut self,
        node: Xml<'_>,
        style: TextStyle,
        links: &Links,
        flow: &mut Flow,
    ) -> Result<(), FileError> {
        match node.name() {
            "del" | "moveFrom" | "pPr" | "rPr" | "sdtPr" | "sectPr" | "rubyPr" | "rt" => {}
            "p" => self.paragraph(node, style, links, flow)?,
            "r" => {
                let style = self.styles.apply(node.child("rPr"), style);
                self.children(node, style, links, flow)?;
            }
            "tbl" => flow.append(self.table(node, style, links)?),
            // The result of a field inside another one's instruction.
            "t" if self
                .fields
                .iter()
                .rev()
                .take(MAX_FIELD_DEPTH)
                .any(|it| *it == FieldStage::Instruction) => {}
            "t" => flow.push_styled(node.text().unwrap_or_default(), style),
            "fldChar" => self.field_mark(node, style, flow),
            "AlternateContent" => {
                // Word's own shapes are read. For anything newer, the fallback is a picture.
                let is_shape = |choice: &Xml<'_>| {
                    choice
                        .attr("Requires")
                        .is_some_and(|it| it.starts_with("wp"))
                };
                let shape = node.all("Choice").find(is_shape);
                if let Some(chosen) = shape.or(node.child("Fallback")).or(node.child("Choice")) {
                    self.children(chosen, style, links, flow)?;
                }
            }
            _ if style.is_hidden => {}
            "tab" | "ptab" => flow.push("\t"),
            "br" | "cr" => flow.push("\n"),
            "noBreakHyphen" => flow.push_styled("-", style),
            "sym" => symbol(node, style, flow),
            "footnoteReference" => self.note_reference("footnote", node, flow),
            "endnoteReference" => self.note_reference("endnote", node, flow),
            _ => self.object(node, style, links, flow)?,
        }
        Ok(())
    }

    /// Drawings, and whatever only wraps other elements.
    fn object(
        &mut self,
        node: Xml<'_>,
        style: TextStyle,
        links: &Links,
        flow: &mut Flow,
    ) -> Result<(), FileError> {
        let part = ["embed", "id", "dm"]
            .into_iter()
            .find_map(|it| links.named_by(node, it));
        match (node.name(), part) {
            ("anchor" | "inline", _)
                if node.child("docPr").is_some_and(|it| it.is_set("hidden")) => {}
            ("txbxContent", _) => {
                let mut text_box = Flow::default();
                self.children(node, TextStyle::default(), links, &mut text_box)?;
                flow.float(text_box);
            }
            ("textpath", _) => flow.float(node.attr("string").unwrap_or_default().into()),
            ("blip" | "imagedata", Some(part)) => self.package.picture(part, &mut self.embedded)?,
            ("altChunk", Some(part)) => {
                self.embedded.attachment(part, &self.package.read(part)?)?;
            }
            ("contentPart", Some(_)) => self.embedded.unread("it has handwriting"),
            ("relIds", Some(part)) => {
                let diagram = self.package.xml(part)?;
                flow.float(drawing::paragraphs(xml::parse(&diagram)?.root()));
            }
            ("chart", Some(part)) => {
                let chart = self.package.xml(part)?;
                flow.float(drawing::chart(
                    xml::parse(&chart)?.root(),
                    self.embedded.budget,
                )?);
            }
            _ => self.children(node, style, links, flow)?,
        }
        Ok(())
    }

    fn paragraph(
        &mut self,
        paragraph: Xml<'_>,
        style: TextStyle,
        links: &Links,
        flow: &mut Flow,
    ) -> Result<(), FileError> {
        self.embedded.budget.check_time()?;
        let properties = paragraph.child("pPr");
        let style = self.styles.apply(properties, style);
        let mark = properties.and_then(|properties| properties.child("rPr"));
        let mark_style = self.styles.apply(mark, style);
        let is_deleted =
            mark.is_some_and(|mark| mark.child("del").or(mark.child("moveFrom")).is_some());
        if let Some(properties) = properties.filter(|_| !is_deleted && !mark_style.is_hidden)
            && let Some(label) = self.lists.label(properties, &self.styles)
        {
            self.embedded.budget.spend(label.len() as u64)?;
            flow.push(&label);
            flow.space();
        }
        self.children(paragraph, style, links, flow)?;
        flow.end_paragraph();
        // A field that is never closed must not hide the rest of the document.
        self.fields.clear();
        Ok(())
    }

    fn table(
        &mut self,
        table: Xml<'_>,
        style: TextStyle,
        links: &Links,
    ) -> Result<Flow, FileError> {
        let style = self.styles.in_table(table, style);
        let mut cells = Table::default();
        for (index, row) in unwrapped(table, "tr").into_iter().enumerate() {
            let properties = row.child("trPr");
            if properties.is_some_and(|it| it.child("del").is_some()) {
                continue;
            }
            let mut column = span(properties, "gridBefore").unwrap_or(0);
            for cell in unwrapped(row, "tc") {
                let properties = cell.child("tcPr");
                let merge = properties.and_then(|properties| properties.child("vMerge"));
                if merge.is_none_or(|merge| merge.attr("val") == Some("restart")) {
                    let mut content = Flow::default();
                    self.children(
                        cell,
                        self.styles.apply(properties, style),
                        links,
                        &mut content,
                    )?;
                    cells.put(index, column, content, self.embedded.budget)?;
                }
                column += span(properties, "gridSpan").unwrap_or(1);
            }
        }
        cells.into_flow(self.embedded.budget)
    }

    fn field_mark(&mut self, mark: Xml<'_>, style: TextStyle, flow: &mut Flow) {
        match mark.attr("fldCharType") {
            Some("begin") => {
                self.fields.push(FieldStage::Instruction);
                if let Some(shown) = mark.child("ffData").and_then(form_field) {
                    flow.push_styled(shown, style);
                }
            }
            Some("separate") => {
                if let Some(stage) = self.fields.last_mut() {
                    *stage = FieldStage::Result;
                }
            }
            _ => _ = self.fields.pop(),
        }
    }

    fn note_reference(&mut self, kind: &'static str, reference: Xml<'_>, flow: &mut Flow) {
        let id = reference.attr("id").unwrap_or_default().to_owned();
        let next = self.notes.len() + 1;
        let number = self.notes.entry((kind, id)).or_insert(next);
        flow.push(&format!("[{number}]"));
    }
}

/// The rows or cells of this name, also where a content control wraps them.
fn unwrapped<'a>(parent: Xml<'a>, name: &str) -> Vec<Xml<'a>> {
    let found = parent.children().flat_map(|child| match child.name() {
        "sdt" | "sdtContent" | "customXml" | "ins" => unwrapped(child, name),
        own if own == name => vec![child],
        _ => Vec::new(),
    });
    found.collect()
}

fn span(properties: Option<Xml<'_>>, name: &str) -> Option<usize> {
    properties?
        .child(name)?
        .number::<u16>("val")
        .map(usize::from)
}

/// What a checkbox or a drop-down list shows. Neither has a result in the text.
fn form_field(data: Xml<'_>) -> Option<&str> {
    if let Some(checkbox) = data.child("checkBox") {
        let state = checkbox.switch("checked").or(checkbox.switch("default"));
        return Some(tick(state == Some(true)));
    }
    let list = data.child("ddList")?;
    let chosen = list.child("result").or(list.child("default"));
    let chosen = chosen.and_then(|chosen| chosen.number("val")).unwrap_or(0);
    list.all("listEntry").nth(chosen)?.attr("val")
}

fn symbol(symbol: Xml<'_>, mut style: TextStyle, flow: &mut Flow) {
    style.font = Font::named(symbol.attr("font").unwrap_or_default());
    let code = symbol
        .attr("char")
        .and_then(|code| u32::from_str_radix(code, 16).ok());
    if let Some(c) = code.and_then(char::from_u32) {
        flow.push_styled(&c.to_string(), style);
    }
}
