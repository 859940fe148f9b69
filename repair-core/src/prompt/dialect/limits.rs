//! The sizes past which a provider answers 400.

use super::has_type;
use crate::json::Ordered;

/// From this many values on, the text of one enum has a limit of its own.
const LONG_ENUM: usize = 251;

/// The most of each that a schema may have. A schema is measured in the same terms.
#[derive(Debug, Default)]
pub(super) struct Limits {
    pub properties: usize,
    pub union_properties: usize,
    pub depth: usize,
    pub enum_values: usize,
    pub characters: usize,
    pub long_enum_characters: usize,
}

impl Limits {
    pub const NONE: Self = Self {
        properties: usize::MAX,
        union_properties: usize::MAX,
        depth: usize::MAX,
        enum_values: usize::MAX,
        characters: usize::MAX,
        long_enum_characters: usize::MAX,
    };

    pub fn check(&self, schema: &Ordered) -> Result<(), String> {
        let mut size = Self::default();
        size.measure(schema, 0);
        let mut pairs = size.named().into_iter().zip(self.named());
        match pairs.find(|((size, _), (limit, _))| size > limit) {
            Some(((size, what), (limit, _))) => Err(format!("{size} {what} (at most {limit})")),
            None => Ok(()),
        }
    }

    fn named(&self) -> [(usize, &'static str); 6] {
        [
            (self.properties, "fields"),
            (self.union_properties, "fields that may be null or a union"),
            (self.depth, "levels of objects"),
            (self.enum_values, "enum values"),
            (self.characters, "characters of names and enum values"),
            (self.long_enum_characters, "characters in one long enum"),
        ]
    }

    fn measure(&mut self, schema: &Ordered, depth: usize) {
        let Ordered::Object(keywords) = schema else {
            return;
        };
        let depth = depth + usize::from(has_type(schema, "object"));
        self.depth = self.depth.max(depth);
        for (keyword, value) in keywords {
            match (keyword.as_str(), value) {
                ("enum", Ordered::List(values)) => self.measure_enum(values),
                ("properties", Ordered::Object(properties)) => {
                    for (name, property) in properties {
                        let is_list = |key| matches!(property.get(key), Some(Ordered::List(_)));
                        self.properties += 1;
                        self.union_properties += usize::from(is_list("anyOf") || is_list("type"));
                        self.characters += name.chars().count();
                        self.measure(property, depth);
                    }
                }
                ("$defs", Ordered::Object(definitions)) => {
                    for (name, definition) in definitions {
                        self.characters += name.chars().count();
                        self.measure(definition, 0);
                    }
                }
                ("anyOf", Ordered::List(arms)) => {
                    for arm in arms {
                        self.measure(arm, depth);
                    }
                }
                ("items" | "additionalProperties", inner) => self.measure(inner, depth),
                _ => {}
            }
        }
    }

    fn measure_enum(&mut self, values: &[Ordered]) {
        let characters = values.iter().map(|value| match value {
            Ordered::Text(name) => name.chars().count(),
            _ => 0,
        });
        let characters = characters.sum();
        self.enum_values += values.len();
        self.characters += characters;
        if values.len() >= LONG_ENUM {
            self.long_enum_characters = self.long_enum_characters.max(characters);
        }
    }
}
