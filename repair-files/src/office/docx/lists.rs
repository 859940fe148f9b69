//! The labels of Word's numbered and bulleted paragraphs.

use std::collections::{HashMap, HashSet};

use super::styles::WordStyles;
use crate::office::Font;
use crate::office::numbering::{Counters, LEVELS, Numerals};
use crate::office::xml::{Element, Xml};

const MAX_PATTERN_CHARS: usize = 200;

/// A list is an instance of a definition. Instances of one definition count on from each other.
pub(super) struct WordLists<'a> {
    instances: HashMap<&'a str, Xml<'a>>,
    definitions: HashMap<&'a str, Xml<'a>>,
    counters: HashMap<&'a str, Counters>,
    /// The levels of instances that have had an item.
    begun: HashSet<(&'a str, usize)>,
}

impl<'a> WordLists<'a> {
    pub fn new(root: Xml<'a>) -> Self {
        let by_id = |name, id| {
            root.all(name)
                .filter_map(|it| Some((it.attr(id)?, it)))
                .collect()
        };
        Self {
            instances: by_id("num", "numId"),
            definitions: by_id("abstractNum", "abstractNumId"),
            counters: HashMap::new(),
            begun: HashSet::new(),
        }
    }

    /// Counts a paragraph with these properties, if it is in a list, and gives its label.
    pub fn label(&mut self, properties: Xml<'_>, styles: &WordStyles<'_>) -> Option<String> {
        let lineage = styles.lineage(properties.value_of("pStyle"));
        let inherited = |name| {
            let mut named = lineage.iter().filter_map(|style| style.child("pPr"));
            let own = properties
                .child("numPr")
                .and_then(|list| list.value_of(name));
            own.or_else(|| named.find_map(|it| it.child("numPr")?.value_of(name)))
        };
        let (&id, &instance) = self.instances.get_key_value(inherited("numId")?)?;
        let level = inherited("ilvl").and_then(|level| level.parse().ok());
        let level: usize = level.unwrap_or(0).min(LEVELS - 1);
        let definition_id = instance.value_of("abstractNumId")?;
        let list = WordList {
            instance,
            definition: *self.definitions.get(definition_id)?,
        };

        let counters = self.counters.entry(definition_id).or_default();
        if self.begun.insert((id, level)) && list.restart(level).is_some() {
            counters.restart(level);
        }
        counters.advance(level, list.first(level));
        list.label(level, counters)
    }
}

struct WordList<'a> {
    instance: Xml<'a>,
    definition: Xml<'a>,
}

impl<'a> WordList<'a> {
    fn label(&self, level: usize, counters: &Counters) -> Option<String> {
        let format = self.format(level)?;
        let pattern = format.value_of("lvlText")?;
        let mut label: String = pattern.chars().take(MAX_PATTERN_CHARS).collect();
        if format.value_of("numFmt") == Some("bullet") {
            let font = format.below("rFonts").and_then(|fonts| fonts.attr("ascii"));
            return Some(
                Font::named(font.unwrap_or_default())
                    .shown(&label)
                    .into_owned(),
            );
        }
        for outer in 0..=level {
            let numerals = match self.format(outer).and_then(|it| it.value_of("numFmt")) {
                _ if format.switch("isLgl") == Some(true) => Numerals::Decimal,
                Some("none") => Numerals::None,
                Some("decimalZero") => Numerals::TwoDigits,
                Some("lowerLetter") => Numerals::LowerLetters,
                Some("upperLetter") => Numerals::UpperLetters,
                Some("lowerRoman") => Numerals::LowerRoman,
                Some("upperRoman") => Numerals::UpperRoman,
                _ => Numerals::Decimal,
            };
            let number = counters.get(outer).unwrap_or_else(|| self.first(outer));
            label = label.replace(&format!("%{}", outer + 1), &numerals.write(number));
        }
        Some(label)
    }

    fn format(&self, level: usize) -> Option<Xml<'a>> {
        let own = at_level(self.instance, "lvlOverride", level).and_then(|it| it.child("lvl"));
        own.or_else(|| at_level(self.definition, "lvl", level))
    }

    fn restart(&self, level: usize) -> Option<usize> {
        at_level(self.instance, "lvlOverride", level)?
            .child("startOverride")?
            .number("val")
    }

    fn first(&self, level: usize) -> usize {
        let start = || self.format(level)?.child("start")?.number("val");
        self.restart(level).or_else(start).unwrap_or(1)
    }
}

fn at_level<'a>(parent: Xml<'a>, name: &str, level: usize) -> Option<Xml<'a>> {
    parent
        .all(name)
        .find(|child| child.number("ilvl") == Some(level))
}
