//! `OpenDocument`'s styles, as far as they decide what is read and how lists are numbered.

use std::collections::HashMap;
use std::iter;

use crate::office::Font;
use crate::office::numbering::{Counters, Numerals};
use crate::office::xml::{Element, Xml};
use crate::style::{Color, TextStyle};

/// A style may be its own parent.
const MAX_INHERITANCE: usize = 32;

/// The styles by their family and name. List styles have the family `list`.
pub(super) struct OdfStyles<'a>(HashMap<(&'a str, &'a str), Xml<'a>>);

impl<'a> OdfStyles<'a> {
    /// The styles in these parts. Those of a later part take the place of earlier ones.
    pub fn new(parts: &[Xml<'a>]) -> Self {
        let groups = parts
            .iter()
            .flat_map(|part| part.all("styles").chain(part.all("automatic-styles")));
        let styles = groups
            .flat_map(|group| group.children())
            .filter_map(|style| {
                let key = match style.name() {
                    "style" => (style.attr("family")?, style.attr("name")?),
                    "list-style" => ("list", style.attr("name")?),
                    "outline-style" => ("outline", ""),
                    _ => return None,
                };
                Some((key, style))
            });
        Self(styles.collect())
    }

    pub fn get(&self, family: &'a str, name: Option<&'a str>) -> Option<Xml<'a>> {
        self.0.get(&(family, name?)).copied()
    }

    /// The style of the text in an element that names this style.
    pub fn apply(&self, family: &'a str, name: Option<&'a str>, style: TextStyle) -> TextStyle {
        let parent = |style: &Xml<'a>| self.get(family, style.attr("parent-style-name"));
        let lineage = iter::successors(self.get(family, name), parent).take(MAX_INHERITANCE);
        let lineage: Vec<_> = lineage.collect();
        let properties = lineage.iter().rev().flat_map(Xml::children);
        properties.fold(style, with_properties)
    }
}

fn with_properties(mut style: TextStyle, properties: Xml<'_>) -> TextStyle {
    for attribute in properties.attributes() {
        let value = attribute.value();
        match attribute.name() {
            "display" => style.is_hidden = matches!(value, "none" | "false"),
            "text-line-through-style" | "text-line-through-type" => {
                style.is_struck = value != "none";
            }
            "text-position" => style.is_shifted = !value.starts_with('0'),
            "font-name" => style.font = Font::named(value),
            "color" => style.color = Color::parse(value),
            "background-color" if value != "transparent" => style.background = Color::parse(value),
            // A fill of another kind, or a condition that selects another style.
            "fill" if value != "none" && properties.attr("fill-color").is_some() => {
                style.background = None;
            }
            "apply-style-name" => style.background = None,
            _ => {}
        }
    }
    if properties.is_set("use-window-font-color") {
        style.color = None;
    }
    style
}

/// Counts an item of a list with this style, and gives its label.
pub(super) fn list_label(
    list: Xml<'_>,
    level: usize,
    start: Option<usize>,
    counters: &mut Counters,
) -> Option<String> {
    let format_at = |level: usize| {
        list.children()
            .find(|it| it.number("level") == Some(level + 1))
    };
    let format = format_at(level)?;
    if format.name() == "list-level-style-image" {
        return Some("•".to_owned());
    }
    if let Some(bullet) = format.attr("bullet-char") {
        let font = format
            .below("text-properties")
            .and_then(|it| it.attr("font-name").or(it.attr("font-family")));
        return Some(
            Font::named(font.unwrap_or_default())
                .shown(bullet)
                .into_owned(),
        );
    }
    if start.is_some() {
        counters.restart(level);
    }
    counters.advance(level, start.or(format.number("start-value")).unwrap_or(1));
    let shown_levels = format.number("display-levels").unwrap_or(1usize);
    let numbers = ((level + 1).saturating_sub(shown_levels)..=level).map(|outer| {
        let numerals = match format_at(outer).and_then(|it| it.attr("num-format")) {
            None | Some("") => Numerals::None,
            Some("a") => Numerals::LowerLetters,
            Some("A") => Numerals::UpperLetters,
            Some("i") => Numerals::LowerRoman,
            Some("I") => Numerals::UpperRoman,
            _ => Numerals::Decimal,
        };
        numerals.write(counters.get(outer).unwrap_or(1))
    });
    let numbers: Vec<_> = numbers.filter(|number| !number.is_empty()).collect();
    let affix = |name| format.attr(name).unwrap_or_default();
    Some([affix("num-prefix"), &numbers.join("."), affix("num-suffix")].concat())
}
