//! Turns a schema's nodes into the few keywords that every decoder knows.

use super::decoder::{Decoder, Purpose};
use super::has_type;
use crate::issue::quoted;
use crate::json::Ordered;
use crate::schema::{Node, Object, Property, Schema, Shape};

/// Inlining can multiply a schema's size, so it stops far above what any decoder takes.
const MAX_NODES: usize = 20_000;

/// The root, and the definitions of recursive types. All other types are inlined, because local
/// servers lose references and hosted ones allow no description beside them.
pub(super) fn of(
    schema: &Schema,
    decoder: &Decoder,
    purpose: Purpose,
) -> Result<(Ordered, Ordered), String> {
    let mut writer = StrictWriter {
        schema,
        decoder,
        purpose,
        open: Vec::new(),
        recursive: Vec::new(),
        nodes: 0,
    };
    let mut root = writer.value(&schema.root)?;
    // It is the tool's own description.
    root.description.take_if(|_| purpose == Purpose::Arguments);
    let mut definitions = Vec::new();
    while let Some(&index) = writer.recursive.get(definitions.len()) {
        let name = schema.definitions[index].name.as_str();
        definitions.push((name, writer.inline(index)?.finish()));
    }
    Ok((root.finish(), Ordered::object(definitions)))
}

struct StrictWriter<'a> {
    schema: &'a Schema,
    decoder: &'a Decoder,
    purpose: Purpose,
    /// The definitions being inlined, outermost first.
    open: Vec<usize>,
    recursive: Vec<usize>,
    nodes: usize,
}

/// A value whose description and nullability the nodes around it may still change.
struct SchemaDraft {
    keywords: Ordered,
    description: Option<String>,
    notes: Vec<String>,
    is_nullable: bool,
    is_conflict_flag: bool,
}

impl StrictWriter<'_> {
    fn value(&mut self, node: &Node) -> Result<SchemaDraft, String> {
        self.nodes += 1;
        if self.nodes > MAX_NODES {
            return Err(format!("more than {MAX_NODES} values"));
        }
        let mut draft = match &node.shape {
            Shape::Any if self.decoder.is_strict => {
                return Err("a value that may be any JSON".to_owned());
            }
            Shape::Any => SchemaDraft::new(object! {}),
            Shape::Null => SchemaDraft::of_type("null"),
            Shape::Bool => SchemaDraft::of_type("boolean"),
            Shape::Integer { .. } => SchemaDraft::of_type("integer"),
            Shape::Number | Shape::Decimal => SchemaDraft::of_type("number"),
            Shape::Text(_) => SchemaDraft::of_type("string"),
            Shape::Optional(inner) => return self.optional(node, inner),
            Shape::List(item) => SchemaDraft::list(self.value(item)?.finish()),
            Shape::Tuple(items) => self.tuple(items)?,
            Shape::Map { key, value } => self.map(key, value)?,
            Shape::Object(object) => self.object(object)?,
            Shape::Literals { names, open, .. } => literals(names, *open)?,
            Shape::Union(arms) => SchemaDraft::new(self.any_of(arms)?),
            Shape::Ref(index) if self.open.contains(index) => self.reference(*index)?,
            Shape::Ref(index) => self.inline(*index)?,
        };
        draft.description = node.description.clone().or(draft.description);
        draft
            .notes
            .extend(self.schema.rule_context(&node.shape, &node.rules).notes());
        draft.is_conflict_flag |= node.is_conflict_flag();
        Ok(draft)
    }

    /// The two nodes become one, so that a range is told once and not beside the type's own.
    fn optional(&mut self, outer: &Node, inner: &Node) -> Result<SchemaDraft, String> {
        let mut draft = self.value(&Node {
            shape: inner.shape.clone(),
            description: outer.description.clone().or(inner.description.clone()),
            rules: [&outer.rules[..], &inner.rules].concat(),
        })?;
        draft.is_nullable = true;
        Ok(draft)
    }

    fn inline(&mut self, index: usize) -> Result<SchemaDraft, String> {
        self.open.push(index);
        let draft = self.value(&self.schema.definitions[index].node);
        self.open.pop();
        draft
    }

    fn reference(&mut self, index: usize) -> Result<SchemaDraft, String> {
        let name = &self.schema.definitions[index].name;
        if !self.decoder.recursion {
            return Err(format!("the recursive type {name}"));
        }
        if !self.recursive.contains(&index) {
            self.recursive.push(index);
        }
        Ok(SchemaDraft::new(
            object! {"$ref": format!("#/$defs/{name}")},
        ))
    }

    fn any_of(&mut self, nodes: &[Node]) -> Result<Ordered, String> {
        let mut arms = Vec::new();
        for node in nodes {
            let arm = self.value(node)?.finish();
            if !arms.contains(&arm) {
                arms.push(arm);
            }
        }
        match arms.len() {
            0 => Err("a type with no values".to_owned()),
            1 => Ok(arms.remove(0)),
            _ => Ok(object! {"anyOf": Ordered::List(arms)}),
        }
    }

    /// Few decoders know `prefixItems`, so each item may have the type of any.
    fn tuple(&mut self, items: &[Node]) -> Result<SchemaDraft, String> {
        let mut draft = SchemaDraft::list(self.any_of(items)?);
        draft.notes.push(format!("exactly {} items", items.len()));
        Ok(draft)
    }

    fn map(&mut self, key: &Node, value: &Node) -> Result<SchemaDraft, String> {
        let values = self.map_values(value)?;
        let mut draft =
            SchemaDraft::new(object! {"type": "object", "additionalProperties": values});
        let key = self.value(key)?.finish();
        if key != (object! {"type": "string"}) {
            draft.notes.push(format!("keys: {key}"));
        }
        Ok(draft)
    }

    fn map_values(&mut self, value: &Node) -> Result<Ordered, String> {
        if !self.decoder.maps {
            return Err("a map".to_owned());
        }
        Ok(self.value(value)?.finish())
    }

    /// A strict decoder either insists that every key is required, or moves optional keys to the end.
    fn object(&mut self, object: &Object) -> Result<SchemaDraft, String> {
        let properties = object.properties.iter();
        let properties = properties.map(|property| Ok((&*property.name, self.property(property)?)));
        let properties = properties.collect::<Result<Vec<_>, String>>()?;
        let rest = match &object.rest {
            Some(rest) => self.map_values(rest)?,
            None => false.into(),
        };
        let required = object.properties.iter();
        let required = required.filter(|property| self.decoder.is_strict || property.required);
        let mut draft = SchemaDraft::new(object! {
            "type": "object",
            "properties": Ordered::object(properties),
            "required": Ordered::list(required.map(|property| &*property.name)),
            "additionalProperties": rest,
        });
        draft
            .notes
            .extend(object.checks.iter().map(ToString::to_string));
        Ok(draft)
    }

    fn property(&mut self, property: &Property) -> Result<Ordered, String> {
        let mut draft = self.value(&property.node)?;
        let may_lack = match self.purpose {
            Purpose::Record | Purpose::RecordByTool => true,
            Purpose::Arguments => self.decoder.is_strict && !property.required,
        };
        draft.is_nullable |= may_lack && !property.is_tag && !draft.is_conflict_flag;
        if let Some(condition) = &property.required_if {
            draft.notes.push(format!("required if {condition}"));
        }
        Ok(draft.finish())
    }
}

/// An open enum is any string, or the decoder would bend an unlisted value into a listed one.
fn literals(names: &[(String, Option<String>)], is_open: bool) -> Result<SchemaDraft, String> {
    let mut draft = SchemaDraft::of_type("string");
    if is_open {
        let names: Vec<_> = names.iter().map(|(name, _)| quoted(name)).collect();
        draft.notes.push(format!("usually {}", names.join(" or ")));
    } else if names.is_empty() {
        return Err("a type with no values".to_owned());
    } else {
        let values = Ordered::list(names.iter().map(|(name, _)| &**name));
        draft.keywords.set("enum", values);
    }
    let meanings = names
        .iter()
        .filter_map(|(name, meaning)| Some(format!("{}: {}", quoted(name), meaning.as_ref()?)));
    draft.notes.extend(meanings);
    Ok(draft)
}

impl SchemaDraft {
    fn new(keywords: Ordered) -> Self {
        Self {
            keywords,
            description: None,
            notes: Vec::new(),
            is_nullable: false,
            is_conflict_flag: false,
        }
    }

    fn of_type(name: &str) -> Self {
        Self::new(object! {"type": name})
    }

    fn list(item: Ordered) -> Self {
        Self::new(object! {"type": "array", "items": item})
    }

    fn finish(self) -> Ordered {
        let mut keywords = if self.is_nullable {
            or_null(self.keywords)
        } else {
            self.keywords
        };
        let description = match (self.description, self.notes.join("; ")) {
            (Some(text), notes) if notes.is_empty() => text,
            (Some(text), notes) => format!("{text} ({notes})"),
            (None, notes) => notes,
        };
        if !description.is_empty() && keywords.get("$ref").is_none() {
            keywords.set("description", description);
        }
        keywords
    }
}

/// A list of types is kept to plain scalars: beside `enum` or `properties`, decoders disagree on it.
fn or_null(keywords: Ordered) -> Ordered {
    let null = object! {"type": "null"};
    let Ordered::Object(members) = &keywords else {
        return keywords;
    };
    match &members[..] {
        [] => keywords,
        _ if has_type(&keywords, "null") => keywords,
        [(key, Ordered::Text(name))] if key == "type" => {
            object! {"type": Ordered::list([name.as_str(), "null"])}
        }
        [(key, Ordered::List(arms))] if key == "anyOf" => {
            object! {"anyOf": Ordered::list(arms.iter().cloned().chain([null]))}
        }
        _ => object! {"anyOf": Ordered::list([keywords, null])},
    }
}
