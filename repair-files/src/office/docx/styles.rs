//! Word's styles, as far as they decide what is read.

use std::collections::HashMap;
use std::iter;

use crate::office::Font;
use crate::office::xml::{Element, Xml};
use crate::style::{Color, TextStyle};

/// A style may be based on itself.
const MAX_INHERITANCE: usize = 32;

pub(super) struct WordStyles<'a>(HashMap<&'a str, Xml<'a>>);

impl<'a> WordStyles<'a> {
    pub fn new(root: Xml<'a>) -> Self {
        let named = root
            .all("style")
            .filter_map(|style| Some((style.attr("styleId")?, style)));
        Self(named.collect())
    }

    /// The style of this id, and then each that it is based on.
    pub fn lineage(&self, id: Option<&str>) -> Vec<Xml<'a>> {
        let find = |id: Option<&str>| self.0.get(id?).copied();
        let lineage = iter::successors(find(id), |style| find(style.value_of("basedOn")));
        lineage.take(MAX_INHERITANCE).collect()
    }

    /// The style of the text in a paragraph or a run with these properties.
    pub fn apply(&self, properties: Option<Xml<'_>>, mut style: TextStyle) -> TextStyle {
        let Some(properties) = properties else {
            return style;
        };
        let id = properties
            .value_of("pStyle")
            .or(properties.value_of("rStyle"));
        for named in self.lineage(id).into_iter().rev() {
            for inherited in named.all("pPr").chain(named.all("rPr")) {
                style = with_properties(inherited, style);
            }
        }
        with_properties(properties, style)
    }

    /// The style of the text in a table. Which cells its named style shades is not worked out.
    pub fn in_table(&self, table: Xml<'_>, mut style: TextStyle) -> TextStyle {
        let Some(properties) = table.child("tblPr") else {
            return style;
        };
        let lineage = self.lineage(properties.value_of("tblStyle"));
        if lineage.iter().any(|named| named.below("shd").is_some()) {
            style.background = None;
        }
        with_properties(properties, style)
    }
}

fn with_properties(properties: Xml<'_>, mut style: TextStyle) -> TextStyle {
    style.is_hidden = properties.switch("vanish").unwrap_or(style.is_hidden);
    let strikes = ["strike", "dstrike"]
        .into_iter()
        .filter_map(|name| properties.switch(name));
    style.is_struck = strikes.max().unwrap_or(style.is_struck);
    if let Some(alignment) = properties.value_of("vertAlign") {
        style.is_shifted = alignment != "baseline";
    }
    if let Some(name) = properties
        .child("rFonts")
        .and_then(|fonts| fonts.attr("ascii"))
    {
        style.font = Font::named(name);
    }
    if let Some(color) = properties.value_of("color") {
        style.color = Color::parse(color);
    }
    if let Some(shading) = properties.child("shd") {
        match (shading.attr("val"), shading.attr("fill")) {
            (Some("nil"), _) | (Some("clear") | None, Some("auto") | None) => {}
            (Some("clear") | None, Some(fill)) => style.background = Color::parse(fill),
            _ => style.background = None,
        }
    }
    if let Some(color) = properties
        .value_of("highlight")
        .filter(|&color| color != "none")
    {
        style.background = Color::parse(color);
    }
    style
}
