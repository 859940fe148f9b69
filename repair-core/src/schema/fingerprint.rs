//! A digest of a schema. Dead letters store it, so what is hashed here must never change.

use std::fmt::Display;

use super::{Format, Node, Object, Rule, Schema, Shape};

impl Schema {
    /// Sixteen hexadecimal digits that change with the type's shape, rules and descriptions.
    ///
    /// They are the same on every machine and in every release, and ignore the names of Rust types.
    pub fn fingerprint(&self) -> String {
        let mut digest = Digest {
            hash: 0xcbf2_9ce4_8422_2325,
            seen: Vec::new(),
        };
        digest.node(&self.root);
        let mut next = 0;
        while let Some(&index) = digest.seen.get(next) {
            digest.node(&self.definitions[index].node);
            next += 1;
        }
        format!("{:016x}", digest.hash)
    }
}

pub(crate) struct Digest {
    /// 64-bit FNV-1a: the hashers of `std` may change between releases.
    hash: u64,
    /// The definitions, in the order of their first mention.
    seen: Vec<usize>,
}

impl Digest {
    pub(super) fn word(&mut self, word: impl Display) {
        // No text holds the byte 0xff, so it parts the words.
        for byte in word.to_string().bytes().chain([0xff]) {
            self.hash = (self.hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        }
    }

    fn words(&mut self, words: impl IntoIterator<Item = impl Display>) {
        words.into_iter().for_each(|word| self.word(word));
        self.word("");
    }

    pub(super) fn tagged(&mut self, tag: &str, words: impl IntoIterator<Item = impl Display>) {
        self.word(tag);
        self.words(words);
    }

    fn node(&mut self, node: &Node) {
        self.shape(&node.shape);
        let children = node.shape.children();
        self.word(children.len());
        for child in children {
            self.node(child);
        }
        self.words(&node.description);
        self.rules(&node.rules);
    }

    fn shape(&mut self, shape: &Shape) {
        match shape {
            Shape::Any => self.word("any"),
            Shape::Null => self.word("null"),
            Shape::Bool => self.word("bool"),
            Shape::Integer { min, max, zero } => {
                self.tagged("integer", [min, max]);
                self.word(zero);
            }
            Shape::Number => self.word("number"),
            Shape::Decimal => self.word("decimal"),
            Shape::Text(format) => self.tagged("text", format.map(Format::name)),
            Shape::Optional(_) => self.word("optional"),
            Shape::List(_) => self.word("list"),
            Shape::Tuple(_) => self.word("tuple"),
            Shape::Map { .. } => self.word("map"),
            Shape::Object(object) => self.object(object),
            Shape::Literals {
                names,
                aliases,
                open,
                ..
            } => {
                self.tagged("literals", [open]);
                for (name, description) in names {
                    self.tagged(name, description);
                }
                self.words(aliases);
            }
            Shape::Union(_) => self.word("union"),
            Shape::Ref(index) => {
                if !self.seen.contains(index) {
                    self.seen.push(*index);
                }
                self.tagged("ref", self.seen.iter().position(|seen| seen == index));
            }
        }
    }

    fn object(&mut self, object: &Object) {
        self.tagged("object", [object.closed]);
        for property in &object.properties {
            self.tagged(&property.name, &property.aliases);
            self.word(property.required);
            self.words(&property.required_if);
        }
        self.words(&object.checks);
        // These add nothing where there are none, so that earlier fingerprints stay.
        for check in &object.soft_checks {
            self.tagged(check.severity.name(), [check]);
        }
        for (_, field) in &object.computed {
            self.tagged(&field.name, &field.aliases);
            self.node(&field.node);
        }
    }

    pub(super) fn rules(&mut self, rules: &[Rule]) {
        for rule in rules {
            rule.fingerprint(self);
        }
        self.word("");
    }
}
