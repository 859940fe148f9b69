//! The sizes past which a provider answers 400.

use crate::json::Ordered;

/// From this many values on, the text of one enum has a limit of its own.
const LONG_ENUM: usize = 251;

/// The most of each that a schema may have. A schema is measured in the same terms.
#[derive(Debug, Default)]
pub(super) struct Limits {
    properties: usize,
    union_properties: usize,
    depth: usize,
    enum_values: usize,
    characters: usize,
    long_enum_characters: usize,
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
    pub const ANTHROPIC: Self = Self {
        union_properties: 16,
        ..Self::NONE
    };
    pub const OPENAI: Self = Self {
        properties: 5_000,
        depth: 10,
        enum_values: 1_000,
        characters: 120_000,
        long_enum_characters: 15_000,
        ..Self::NONE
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
        let depth = depth + usize::from(schema["type"].text() == "object");
        self.depth = self.depth.max(depth);

        let values = schema["enum"].items();
        let characters = values.iter().map(|name| name.text().chars().count()).sum();
        self.enum_values += values.len();
        self.characters += characters;
        if values.len() >= LONG_ENUM {
            self.long_enum_characters = self.long_enum_characters.max(characters);
        }

        for (name, property) in schema["properties"].members() {
            let is_union = property["anyOf"].items().len() + property["type"].items().len() > 0;
            self.properties += 1;
            self.union_properties += usize::from(is_union);
            self.characters += name.chars().count();
            self.measure(property, depth);
        }
        for (name, definition) in schema["$defs"].members() {
            self.characters += name.chars().count();
            self.measure(definition, 0);
        }
        let elements = ["items", "additionalProperties"].map(|key| schema.get(key));
        for inner in elements
            .into_iter()
            .flatten()
            .chain(schema["anyOf"].items())
        {
            self.measure(inner, depth);
        }
    }
}
