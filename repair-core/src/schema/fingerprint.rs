//! A digest of a schema. Dead letters store it, so what is hashed here must never change.

use std::fmt::Display;
use std::ops::Bound;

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

struct Digest {
    /// 64-bit FNV-1a: the hashers of `std` may change between releases.
    hash: u64,
    /// The definitions, in the order of their first mention.
    seen: Vec<usize>,
}

impl Digest {
    fn word(&mut self, word: impl Display) {
        // No text holds the byte 0xff, so it parts the words.
        for byte in word.to_string().bytes().chain([0xff]) {
            self.hash = (self.hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        }
    }

    fn words(&mut self, words: impl IntoIterator<Item = impl Display>) {
        words.into_iter().for_each(|word| self.word(word));
        self.word("");
    }

    fn tagged(&mut self, tag: &str, words: impl IntoIterator<Item = impl Display>) {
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
        self.words(node.description);
        self.rules(node.rules.iter().copied());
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
            Shape::Text(format) => self.tagged("text", format.map(format_name)),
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
            self.tagged(property.name, property.aliases);
            self.word(property.required);
            self.words(&property.required_if);
        }
        self.words(&object.checks);
    }

    fn rules<'a>(&mut self, rules: impl IntoIterator<Item = &'a Rule>) {
        for rule in rules {
            match rule {
                Rule::Range(low, high) => {
                    for bound in [low, high] {
                        match bound {
                            Bound::Included(number) => self.tagged("included", [number]),
                            Bound::Excluded(number) => self.tagged("excluded", [number]),
                            Bound::Unbounded => self.word("unbounded"),
                        }
                    }
                }
                Rule::MultipleOf(step) => self.tagged("multiple_of", [step]),
                Rule::Length { min, max } => self.tagged("length", [min].into_iter().chain(max)),
                Rule::Regex(pattern) => self.tagged("regex", [pattern.source()]),
                Rule::Format(format, _) => self.tagged("format", [format_name(*format)]),
                Rule::OneOf(values) => self.tagged("one_of", *values),
                Rule::Unique => self.word("unique"),
                Rule::Each(rules) => {
                    self.word("each");
                    self.rules(*rules);
                }
                Rule::Example(value) => self.tagged("example", [value]),
                Rule::Hint(hint) => self.tagged("hint", [hint]),
                Rule::Grounded => self.word("grounded"),
                Rule::Conflict => self.word("conflict"),
            }
        }
        self.word("");
    }
}

fn format_name(format: Format) -> &'static str {
    match format {
        Format::Date => "date",
        Format::Time => "time",
        Format::DateTime => "date-time",
        Format::LocalTime => "local-time",
        Format::LocalDateTime => "local-date-time",
        Format::Email => "email",
        Format::Uri => "uri",
        Format::Uuid => "uuid",
        Format::Ipv4 => "ipv4",
        Format::Ipv6 => "ipv6",
        Format::Ip => "ip",
    }
}
