//! A schema as compact, TypeScript-like text.

use std::fmt::Write;

use crate::issue::{printable, quoted};
use crate::schema::{Node, Object, Property, Rule, Schema, Shape};

impl Schema {
    /// The type as TypeScript-like text for a model, with its descriptions and every rule.
    ///
    /// The wording may improve between releases.
    pub fn prompt(&self) -> String {
        let mut writer = PromptWriter {
            schema: self,
            uses: self.uses(),
            named: Vec::new(),
        };
        // The answer's own shape comes first, and unnamed: a model would wrap its answer in a name.
        let (root, own) = match self.root.shape {
            Shape::Ref(index) => (&self.definitions[index].node, Some(index)),
            _ => (&self.root, None),
        };
        writer.named.extend(own);
        let outer = if own.is_some() {
            &self.root.rules[..]
        } else {
            &[]
        };
        let mut text = writer.node(root, outer).headed("");
        if let Some(index) = own.filter(|&index| writer.uses[index] > 1) {
            let name = &self.definitions[index].name;
            _ = write!(text, "\nwhere {name} is this same shape");
        }
        let mut next = usize::from(own.is_some());
        while let Some(&index) = writer.named.get(next) {
            let definition = &self.definitions[index];
            let label = format!("where {} is ", definition.name);
            _ = write!(
                text,
                "\n{}",
                writer.node(&definition.node, &[]).headed(&label)
            );
            next += 1;
        }
        text
    }
}

/// A type, and the comments that go with it.
#[derive(Default)]
struct TypeText {
    text: String,
    is_union: bool,
    notes: Vec<String>,
}

impl TypeText {
    fn plain(text: impl Into<String>) -> Self {
        let text = text.into();
        Self {
            text,
            ..Self::default()
        }
    }

    fn is_block(&self) -> bool {
        self.text.contains('\n')
    }

    /// The type after `label`, with its comment above.
    fn headed(self, label: &str) -> String {
        match comment(&self.notes) {
            Some(comment) => format!("{comment}\n{label}{}", self.text),
            None => format!("{label}{}", self.text),
        }
    }

    /// The type as a member of an object, with its comment at the end of its first line.
    fn member(self, label: &str) -> String {
        let (first, rest) = self
            .text
            .split_at(self.text.find('\n').unwrap_or(self.text.len()));
        match comment(&self.notes) {
            Some(comment) if !self.is_block() || first.ends_with('{') => {
                format!("{label}{first} {comment}{rest}")
            }
            _ => self.headed(label),
        }
    }

    /// The type as a part of `outer`, whose comment takes this one's after `role`.
    fn within(self, outer: &mut Vec<String>, role: &str) -> String {
        match (comment(&self.notes), self.text.strip_prefix("{\n")) {
            (None, _) => self.text,
            (Some(comment), Some(body)) => format!("{{ {comment}\n{body}"),
            (Some(_), None) => {
                outer.push(format!("{role}: {}", self.notes.join(", ")));
                self.text
            }
        }
    }
}

fn comment(notes: &[String]) -> Option<String> {
    let notes: Vec<_> = notes.iter().map(|note| printable(note)).collect();
    let (last, others) = notes.split_last()?;
    let others =
        (others.iter()).flat_map(|note| [&**note, if note.ends_with('.') { " " } else { "; " }]);
    Some(format!("// {}{last}", others.collect::<String>()))
}

struct PromptWriter<'a> {
    schema: &'a Schema,
    uses: Vec<usize>,
    /// The definitions that go by name, in the order of their first mention.
    named: Vec<usize>,
}

impl PromptWriter<'_> {
    /// `outer` are the rules that reach `node` from above.
    fn node(&mut self, node: &Node, outer: &[Rule]) -> TypeText {
        let rules = [outer, &node.rules].concat();
        let mut written = match &node.shape {
            Shape::Optional(inner) => or_null(self.node(inner, &rules)),
            Shape::Ref(index) => self.reference(*index, &rules),
            shape => self.shape(shape, &rules),
        };
        if let Some(description) = node.description.as_deref().map(one_line)
            && !description.is_empty()
            && !written.notes.contains(&description)
        {
            written.notes.insert(0, description);
        }
        written
    }

    fn reference(&mut self, index: usize, rules: &[Rule]) -> TypeText {
        let definition = &self.schema.definitions[index];
        if self.uses[index] == 1 {
            return self.node(&definition.node, rules);
        }
        if !self.named.contains(&index) {
            self.named.push(index);
        }
        TypeText {
            notes: self.schema.rule_context(&Shape::Ref(index), rules).notes(),
            ..TypeText::plain(&definition.name)
        }
    }

    fn shape(&mut self, shape: &Shape, rules: &[Rule]) -> TypeText {
        // `each` is told at the element.
        let (each, mut own) = (Rule::of_elements(rules), rules.to_vec());
        own.retain(|rule| !matches!(rule, Rule::Each(_)));
        let mut notes = self.schema.rule_context(shape, rules).notes_on(&own);
        let mut is_union = false;
        let text = match shape {
            Shape::Any => "any".to_owned(),
            Shape::Null => "null".to_owned(),
            Shape::Bool => "boolean".to_owned(),
            Shape::Integer { .. } => "integer".to_owned(),
            Shape::Number | Shape::Decimal => "number".to_owned(),
            Shape::Text(_) => "string".to_owned(),
            Shape::List(item) => self.list(item, &each, &mut notes),
            Shape::Tuple(items) => {
                let items = items.iter().zip(1..).map(|(item, position)| {
                    self.node(item, &[])
                        .within(&mut notes, &format!("item {position}"))
                });
                format!("[{}]", items.collect::<Vec<_>>().join(", "))
            }
            Shape::Map { key, value } => {
                let key = self.node(key, &[]).within(&mut notes, "each key");
                let value = self.node(value, &each).within(&mut notes, "each value");
                format!("{{ [key: {key}]: {value} }}")
            }
            Shape::Object(object) => self.object(object),
            Shape::Literals { names, open, .. } => {
                let described = names.iter().filter_map(|(name, description)| {
                    Some(format!(
                        "{}: {}",
                        quoted(name),
                        one_line(description.as_ref()?)
                    ))
                });
                notes.extend(described);
                let names = names.iter().map(|(name, _)| quoted(name));
                let arms: Vec<_> = names.chain(open.then(|| "string".to_owned())).collect();
                is_union = arms.len() > 1;
                either(&arms)
            }
            Shape::Union(arms) => {
                is_union = true;
                let arms = arms.iter().map(|arm| {
                    let arm = self.node(arm, &[]);
                    let role = if arm.is_block() {
                        "one form".to_owned()
                    } else {
                        arm.text.clone()
                    };
                    arm.within(&mut notes, &role)
                });
                either(&arms.collect::<Vec<_>>())
            }
            Shape::Optional(_) | Shape::Ref(_) => unreachable!("`node` looks through these"),
        };
        TypeText {
            text,
            is_union,
            notes,
        }
    }

    fn list(&mut self, item: &Node, each: &[Rule], notes: &mut Vec<String>) -> String {
        let item = self.node(item, each);
        let (is_union, is_block) = (item.is_union, item.is_block());
        let item = item.within(notes, "each");
        match (is_block, is_union) {
            // A small model has begun an object by the time it reads the brackets of `{…}[]`.
            (true, _) => format!("[{item}]"),
            (false, true) => format!("({item})[]"),
            (false, false) => format!("{item}[]"),
        }
    }

    fn object(&mut self, object: &Object) -> String {
        // The content of an adjacently tagged unit variant is not worth offering.
        let properties = (object.properties.iter())
            .filter(|property| property.required || !matches!(property.node.shape, Shape::Null));
        let mut members: Vec<_> = properties.map(|property| self.property(property)).collect();
        if let Some(rest) = &object.rest {
            members.push(self.node(rest, &[]).member("[key: string]: "));
        }
        let checks = object.checks.iter();
        members.extend(checks.map(|check| format!("// {}", printable(&check.to_string()))));
        if members.is_empty() {
            return "{}".to_owned();
        }
        format!("{{\n  {}\n}}", members.join("\n").replace('\n', "\n  "))
    }

    fn property(&mut self, property: &Property) -> String {
        let mut value = self.node(&property.node, &[]);
        if let Some(condition) = &property.required_if {
            value.notes.push(format!("required if {condition}"));
        }
        // A model that may write null is not also invited to leave the key out.
        let is_nullable = matches!(property.node.shape, Shape::Optional(_));
        let mark = if property.required || is_nullable {
            ""
        } else {
            "?"
        };
        value.member(&format!("{}{mark}: ", key(&property.name)))
    }
}

fn or_null(mut inner: TypeText) -> TypeText {
    if !matches!(&*inner.text, "any" | "null") && !inner.text.ends_with(" | null") {
        inner.text.push_str(" | null");
        inner.is_union = true;
    }
    inner
}

fn either(arms: &[String]) -> String {
    if arms.is_empty() {
        "never".to_owned()
    } else {
        arms.join(" | ")
    }
}

fn key(name: &str) -> String {
    let is_identifier = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    if is_identifier {
        name.to_owned()
    } else {
        quoted(name)
    }
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
