//! `OpenDocument` texts and spreadsheets, as they read with their tracked changes accepted.

mod styles;
mod table;

use std::collections::{HashMap, HashSet};

use super::numbering::{Counters, LEVELS};
use super::package::{Package, resolve};
use super::xml::{self, Element, Xml};
use super::{encrypted, sheet, tick, unsupported};
use crate::embedded::Embedded;
use crate::file::Section;
use crate::flow::{Flow, Margins};
use crate::style::TextStyle;
use crate::{FileError, Page};
use styles::{OdfStyles, list_label};

pub(super) const CONTENT: &str = "content.xml";

/// More spaces than this in a row say nothing more.
const MAX_SPACES: usize = 200;

pub(super) fn open(
    package: &Package<'_>,
    mut embedded: Embedded<'_>,
) -> Result<Vec<Box<dyn Section>>, FileError> {
    if package
        .optional_xml(Some("META-INF/manifest.xml"))?
        .contains("encryption-data")
    {
        return Err(encrypted());
    }
    let content = package.xml(CONTENT)?;
    let content = xml::parse(&content)?;
    let content = content.root_element();
    let shared = package.optional_xml(Some("styles.xml"))?;
    let shared = xml::parse(&shared)?;
    let shared = shared.root_element();
    let body = content
        .child("body")
        .and_then(|body| body.first_element_child());
    let body = body.ok_or_else(|| FileError::broken("it has no body"))?;
    let style = TextStyle::on_paper(is_paper_bare(content) && is_paper_bare(shared));

    let mut reader = OdfReader::new(package, &mut embedded, &[shared, content]);
    let pages = match body.name() {
        "text" => vec![reader.text(body, shared, style)?.into()],
        "spreadsheet" => reader.sheets(body, shared, style)?,
        _ => return Err(unsupported("a presentation or a drawing: save it as PDF")),
    };
    Ok(embedded.after(pages))
}

fn is_paper_bare(part: Xml<'_>) -> bool {
    !part.descendants().any(|node| match node.name() {
        "page-layout-properties" => node
            .attr("background-color")
            .is_some_and(|it| it != "transparent"),
        "background-image" => node.attr("href").is_some(),
        _ => node.attr("z-index").is_some() && node.attr("anchor-type") != Some("as-char"),
    })
}

struct OdfReader<'a, 'r, 'e> {
    package: &'a Package<'a>,
    embedded: &'r mut Embedded<'e>,
    styles: OdfStyles<'a>,
    /// The controls of the document's forms, by their ids.
    controls: HashMap<&'a str, Xml<'a>>,
    /// The style of each open list, from the outermost.
    open_lists: Vec<Option<&'a str>>,
    /// By the name of the list's style. Headings count under the empty name.
    counters: HashMap<&'a str, Counters>,
    notes: Flow,
    /// A spreadsheet's charts show only what cells hold, and its margins' fields are not filled in.
    is_spreadsheet: bool,
}

impl<'a, 'r, 'e> OdfReader<'a, 'r, 'e> {
    fn new(package: &'a Package<'a>, embedded: &'r mut Embedded<'e>, parts: &[Xml<'a>]) -> Self {
        let forms = parts.iter().flat_map(|part| part.all_below("forms"));
        let controls = forms
            .flat_map(|forms| forms.children())
            .flat_map(|form| form.children());
        Self {
            package,
            embedded,
            styles: OdfStyles::new(parts),
            controls: controls
                .filter_map(|it| Some((it.attr("id")?, it)))
                .collect(),
            open_lists: Vec::new(),
            counters: HashMap::new(),
            notes: Flow::default(),
            is_spreadsheet: false,
        }
    }

    fn text(
        &mut self,
        body: Xml<'a>,
        shared: Xml<'a>,
        style: TextStyle,
    ) -> Result<String, FileError> {
        let mut flow = Flow::default();
        self.children(body, style, &mut flow)?;
        flow.append(std::mem::take(&mut self.notes));
        let page_style = |node: Xml<'a>| {
            let family = if node.name() == "table" {
                "table"
            } else {
                "paragraph"
            };
            self.page_style(family, node)
        };
        let mut used: HashSet<_> = body.descendants().filter_map(page_style).collect();
        let first = body
            .descendants()
            .find(|node| matches!(node.name(), "p" | "h" | "table"));
        used.insert(first.and_then(page_style).unwrap_or("Standard"));
        Ok(self.margins(shared, used)?.around(flow))
    }

    fn sheets(
        &mut self,
        body: Xml<'a>,
        shared: Xml<'a>,
        style: TextStyle,
    ) -> Result<Vec<Page>, FileError> {
        self.is_spreadsheet = true;
        let mut pages = Vec::new();
        for table in body.all("table") {
            if self
                .styles
                .apply("table", table.attr("style-name"), style)
                .is_hidden
            {
                continue;
            }
            let mut text = String::new();
            let (body, cells) = self.table_and_cells(table, style)?;
            if !body.is_blank() {
                let used = self.page_style("table", table).into_iter().collect();
                text = self.margins(shared, used)?.around(body);
                self.embedded.budget.spend(text.len() as u64)?;
            }
            let text = sheet::titled(table.attr("name").unwrap_or_default(), &text);
            pages.push(Page {
                cells,
                ..text.into()
            });
            self.embedded.budget.check_pages(pages.len())?;
        }
        Ok(pages)
    }

    /// The name of the page style that begins at this element.
    fn page_style(&self, family: &'a str, node: Xml<'a>) -> Option<&'a str> {
        let style = self.styles.get(family, node.attr("style-name"))?;
        style
            .attr("master-page-name")
            .filter(|name| !name.is_empty())
    }

    /// The headers and footers of these page styles, and of those that follow them.
    fn margins(
        &mut self,
        shared: Xml<'a>,
        mut used: HashSet<&'a str>,
    ) -> Result<Margins, FileError> {
        let is_used = |page: Xml<'_>, used: &HashSet<&str>| {
            page.attr("name").is_some_and(|it| used.contains(it))
        };
        let pages = || {
            shared
                .all("master-styles")
                .flat_map(|all| all.all("master-page"))
        };
        let next = pages().filter(|&page| is_used(page, &used));
        let next: Vec<_> = next
            .filter_map(|page| page.attr("next-style-name"))
            .collect();
        used.extend(next);

        // The content's automatic styles may have the same names as those of the margins.
        let mut reader = OdfReader::new(self.package, self.embedded, &[shared]);
        reader.is_spreadsheet = self.is_spreadsheet;
        let mut margins = Margins::default();
        for page in pages().filter(|&page| is_used(page, &used)) {
            for margin in page
                .children()
                .filter(|it| it.attr("display") != Some("false"))
            {
                let mut flow = Flow::default();
                reader.children(margin, TextStyle::default(), &mut flow)?;
                if margin.name().starts_with("header") {
                    margins.headers.push(flow);
                } else {
                    margins.footers.push(flow);
                }
            }
        }
        Ok(margins)
    }

    fn children(
        &mut self,
        parent: Xml<'a>,
        style: TextStyle,
        flow: &mut Flow,
    ) -> Result<(), FileError> {
        parent
            .children()
            .try_for_each(|child| self.node(child, style, flow))
    }

    fn node(&mut self, node: Xml<'a>, style: TextStyle, flow: &mut Flow) -> Result<(), FileError> {
        if node.is_text() {
            flow.push_collapsed(node.text().unwrap_or_default(), style);
            return Ok(());
        }
        match node.name() {
            "tracked-changes" | "annotation" | "forms" | "desc" | "ruby-text" | "binary-data"
            | "script" | "number" => {}
            "sheet-name" | "page-number" | "page-count" | "file-name" | "date" | "time"
                if self.is_spreadsheet => {}
            // A shape's title is an accessibility label, and not the field of the same name.
            "title"
                if node
                    .tag_name()
                    .namespace()
                    .is_some_and(|it| it.contains("svg")) => {}
            // The template of a table of contents or of another index.
            name if name.ends_with("-source") => {}
            _ if node.is_set("is-hidden") || node.attr("display") == Some("none") => {}
            "p" | "h" => self.paragraph(node, style, flow)?,
            "span" => self.children(
                node,
                self.styles.apply("text", node.attr("style-name"), style),
                flow,
            )?,
            "section" => self.children(
                node,
                self.styles.apply("section", node.attr("style-name"), style),
                flow,
            )?,
            "list" => self.list(node, style, flow)?,
            "table" => flow.append(self.table(node, style)?),
            _ if style.is_hidden => {}
            "s" => flow.push(&" ".repeat(node.number("c").unwrap_or(1).min(MAX_SPACES))),
            "tab" => flow.push("\t"),
            "line-break" => flow.push("\n"),
            "note" => self.note(node, style, flow)?,
            "fieldmark" | "fieldmark-start" => flow.push(form_field(node).unwrap_or_default()),
            "control" => flow.push(&self.control(node).unwrap_or_default()),
            "frame" => self.frame(node, flow)?,
            _ if node.attr("z-index").is_some() => self.float(node, flow)?,
            _ => self.children(node, style, flow)?,
        }
        Ok(())
    }

    fn paragraph(
        &mut self,
        paragraph: Xml<'a>,
        style: TextStyle,
        flow: &mut Flow,
    ) -> Result<(), FileError> {
        self.embedded.budget.check_time()?;
        if paragraph
            .all("hidden-paragraph")
            .any(|field| field.is_set("is-hidden"))
        {
            return Ok(());
        }
        let style = self
            .styles
            .apply("paragraph", paragraph.attr("style-name"), style);
        if self.open_lists.is_empty()
            && !paragraph.is_set("is-list-header")
            && let Some(level) = paragraph.number::<usize>("outline-level")
        {
            let outline = self.styles.get("outline", Some(""));
            self.label(outline, level.saturating_sub(1), paragraph, flow)?;
        }
        self.children(paragraph, style, flow)?;
        flow.end_paragraph();
        Ok(())
    }

    fn list(&mut self, list: Xml<'a>, style: TextStyle, flow: &mut Flow) -> Result<(), FileError> {
        let name = list
            .attr("style-name")
            .or(self.open_lists.last().copied().flatten());
        let level = self.open_lists.len();
        let continues = list.is_set("continue-numbering") || list.attr("continue-list").is_some();
        if level == 0 && !continues {
            self.counters.remove(name.unwrap_or_default());
        }
        self.open_lists.push(name);
        for item in list.children() {
            let has_text = item
                .first_element_child()
                .is_some_and(|first| first.name() != "list");
            if item.name() == "list-item" && has_text {
                self.label(self.styles.get("list", name), level, item, flow)?;
            }
            self.children(item, style, flow)?;
        }
        self.open_lists.pop();
        Ok(())
    }

    fn label(
        &mut self,
        list: Option<Xml<'a>>,
        level: usize,
        item: Xml<'_>,
        flow: &mut Flow,
    ) -> Result<(), FileError> {
        let Some(list) = list else {
            return Ok(());
        };
        let counters = self
            .counters
            .entry(list.attr("name").unwrap_or_default())
            .or_default();
        if let Some(label) = list_label(
            list,
            level.min(LEVELS - 1),
            item.number("start-value"),
            counters,
        ) {
            self.embedded.budget.spend(label.len() as u64)?;
            flow.push(&label);
            flow.space();
        }
        Ok(())
    }

    fn note(&mut self, note: Xml<'a>, style: TextStyle, flow: &mut Flow) -> Result<(), FileError> {
        let citation = note
            .child("note-citation")
            .and_then(|citation| citation.text());
        let mark = format!("[{}]", citation.unwrap_or_default());
        flow.push(&mark);
        let mut text = Flow::from(mark.as_str());
        text.space();
        for body in note.all("note-body") {
            self.children(
                body,
                TextStyle::on_paper(style.background.is_some()),
                &mut text,
            )?;
        }
        self.notes.push(&text.finish());
        Ok(())
    }

    fn control(&self, shape: Xml<'_>) -> Option<String> {
        let control = *self.controls.get(shape.attr("control")?)?;
        let is_chosen = |it: Xml<'_>| {
            it.is_set("current-selected") || it.attr("current-state") == Some("checked")
        };
        let label = control.attr("label").unwrap_or_default();
        let shown = match control.name() {
            "checkbox" | "radio" => &format!("{} {label}", tick(is_chosen(control))),
            "listbox" => control
                .children()
                .find(|&option| is_chosen(option))?
                .attr("label")?,
            "password" | "hidden" => return None,
            _ => control
                .attr("current-value")
                .or(control.attr("value"))
                .unwrap_or(label),
        };
        self.embedded.budget.spend(shown.len() as u64).ok()?;
        Some(format!("{} ", shown.trim_end()))
    }

    /// A frame's children are alternatives, such as an object and a picture of it.
    fn frame(&mut self, frame: Xml<'a>, flow: &mut Flow) -> Result<(), FileError> {
        let part = |node: Xml<'_>| resolve("", node.attr("href").unwrap_or_default());
        if let Some(text_box) = frame.child("text-box") {
            return self.float(text_box, flow);
        }
        if frame.child("object").is_some() && self.is_spreadsheet {
            return Ok(());
        }
        let object = frame
            .child("object")
            .map(|object| format!("{}/{CONTENT}", part(object)));
        if let Some(object) = object.filter(|object| self.package.has(object)) {
            // A chart, a formula or a spreadsheet.
            let text = self.package.xml(&object)?;
            let tree = xml::parse(&text)?;
            let root = tree.root_element();
            let mut reader = OdfReader::new(self.package, self.embedded, &[root]);
            reader.is_spreadsheet = true;
            return reader.float(root.child("body").unwrap_or(root), flow);
        }
        // A vector drawing comes first, and then the same as a bitmap.
        match frame.all("image").last() {
            Some(image) if image.child("binary-data").is_some() => {
                self.embedded.unread("a picture is stored inline");
            }
            Some(image) => self.package.picture(&part(image), self.embedded)?,
            None => {}
        }
        Ok(())
    }

    /// The text in a box or a shape.
    fn float(&mut self, shape: Xml<'a>, flow: &mut Flow) -> Result<(), FileError> {
        let mut text = Flow::default();
        self.children(shape, TextStyle::default(), &mut text)?;
        flow.float(text);
        Ok(())
    }
}

/// What one of Word's checkboxes or drop-down lists shows, in a file that was converted.
fn form_field(mark: Xml<'_>) -> Option<&str> {
    let values = |name: &'static str| {
        let named = mark
            .all("param")
            .filter(move |param| param.attr("name") == Some(name));
        named.filter_map(|param| param.attr("value"))
    };
    if mark.attr("type")?.ends_with("FORMCHECKBOX") {
        return Some(tick(
            values("Checkbox_Checked").any(|value| value == "true"),
        ));
    }
    let chosen = values("Dropdown_Selected").next()?.parse().ok()?;
    values("Dropdown_ListEntry").nth(chosen)
}
