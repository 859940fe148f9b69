//! From a declaration to nodes, in which enums and flattened fields are unions of objects.

use std::collections::{HashMap, HashSet};

use super::declaration::{
    Body, Declaration, Enum, Field, Form, Missing, Record, Style, Tagging, Type,
};
use super::rules::{Computed, Counts, Each, Length, Unique, When};
use super::{Definition, FindFormula, Node, Object, Property, Rule, Shape, Shared};

/// The root, and each type that it refers to, in the order of their first mention.
pub(super) fn lower(declaration: &Declaration) -> (Node, Vec<Definition>) {
    let mut lowering = Lowering {
        types: &declaration.types,
        definitions: Vec::new(),
        positions: HashMap::new(),
        names: HashSet::new(),
    };
    let root = lowering.form(&declaration.root, Embedding::Nested);
    (root, lowering.definitions)
}

struct Lowering<'d> {
    types: &'d [Type],
    definitions: Vec<Definition>,
    /// Where each type stands among the definitions.
    positions: HashMap<usize, usize>,
    names: HashSet<String>,
}

/// How a type stands in the value around it.
#[derive(Clone, Copy, PartialEq)]
enum Embedding {
    /// As a value of its own, which may be a reference.
    Nested,
    /// Written in place, so that its keys can be merged into an object.
    Merged,
}

impl Lowering<'_> {
    fn form(&mut self, form: &Form, embedding: Embedding) -> Node {
        let mut nested = |form: &Form| Box::new(self.form(form, Embedding::Nested));
        let length = |count| Rule::Length(Length(Counts::exactly(count)));
        let (shape, rule) = match form {
            Form::Any => (Shape::Any, None),
            Form::Unit => (Shape::Null, None),
            Form::Bool => (Shape::Bool, None),
            &Form::Integer { min, max, zero } => (Shape::Integer { min, max, zero }, None),
            Form::Double | Form::Single => (Shape::Number, None),
            Form::Decimal | Form::DecimalText => (Shape::Decimal, None),
            Form::Text => (Shape::Text(None), None),
            Form::Char => (Shape::Text(None), Some(length(1))),
            Form::Socket => {
                let words = "An IP address and a port.";
                return self.ruled(&Form::Text, &[], Some(words), embedding);
            }
            Form::Parsed(format) => (Shape::Text(Some(*format)), None),
            Form::Optional(inner) => match self.form(inner, embedding) {
                node if matches!(node.shape, Shape::Optional(_)) => return node,
                node => (Shape::Optional(Box::new(node)), None),
            },
            Form::List(item) => (Shape::List(nested(item)), None),
            Form::Array(item, count) => (Shape::List(nested(item)), Some(length(*count))),
            Form::Set(item) => (Shape::List(nested(item)), Some(Rule::Unique(Unique))),
            Form::Tuple(items) => {
                let items = items.iter().map(|item| *nested(item));
                (Shape::Tuple(items.collect()), None)
            }
            Form::Map(key, value) => {
                let key = nested(key);
                let value = nested(value);
                (Shape::Map { key, value }, None)
            }
            Form::Named(index) => return self.named(*index, embedding),
            Form::Ruled {
                form,
                rules,
                description,
            } => {
                return self.ruled(form, rules, description.as_deref(), embedding);
            }
            Form::Coded(_, form) | Form::Standard(form) => return self.form(form, embedding),
        };
        Node {
            rules: Vec::from_iter(rule),
            ..shape.into()
        }
    }

    fn named(&mut self, index: usize, embedding: Embedding) -> Node {
        let Type { name, body } = &self.types[index];
        // A `Cited` is no definition of its own, because each field puts its own rules on the value.
        if embedding == Embedding::Merged || matches!(body, Body::Cited(_)) {
            return self.body(body, embedding);
        }
        if let Some(position) = self.positions.get(&index) {
            return Shape::Ref(*position).into();
        }
        // The entry comes first, so that a recursive type finds itself.
        let position = self.definitions.len();
        let name = self.unused_name(name);
        self.positions.insert(index, position);
        self.definitions.push(Definition {
            name,
            node: Shape::Any.into(),
        });
        self.definitions[position].node = self.body(body, embedding);
        Shape::Ref(position).into()
    }

    fn body(&mut self, body: &Body, embedding: Embedding) -> Node {
        let mut node = match body {
            Body::Struct(record) | Body::Cited(record) => self.record(record, embedding),
            Body::Enum(declared) => self.enumeration(declared, embedding),
        };
        if let (Body::Cited(_), Shape::Object(object)) = (body, &mut node.shape) {
            object.is_cited = true;
        }
        node
    }

    fn record(&mut self, record: &Record, embedding: Embedding) -> Node {
        let mut node = match (record.style, record.fields.first()) {
            (Style::Named, _) => union(self.named_arms(record)),
            (Style::Tuple, _) => {
                let nodes = record
                    .fields
                    .iter()
                    .map(|it| self.field(it, Embedding::Nested));
                let nodes: Vec<_> = nodes.collect();
                let lengths = (record.shortest()..=nodes.len()).rev();
                let arms = lengths.map(|length| Shape::Tuple(nodes[..length].to_vec()).into());
                one_of(arms.collect())
            }
            (Style::Newtype, Some(field)) => self.field(field, embedding),
            _ => Shape::Null.into(),
        };
        node.description = record.description.clone().or(node.description);
        node
    }

    fn enumeration(&mut self, declared: &Enum, embedding: Embedding) -> Node {
        let mut arms = Vec::new();
        for (index, variant) in declared.variants.iter().enumerate() {
            if index >= declared.tagged {
                arms.push(self.record(variant, embedding));
                continue;
            }
            let name = literal(declared, index);
            match (&declared.tagging, variant.style) {
                (Tagging::External, Style::Unit) => add_literal(&mut arms, name),
                (tagging, _) => {
                    let mut arm = union(self.tagged_arms(tagging, name, variant));
                    arm.description.clone_from(&variant.description);
                    arms.push(arm);
                }
            }
        }
        let mut node = one_of(arms);
        node.description = declared.description.clone().or(node.description);
        node
    }

    fn named_arms(&mut self, record: &Record) -> Vec<Object> {
        let types = self.types;
        let find: FindFormula<'_, '_> = &|steps| record.formula_at(steps, types);
        let (told, soft): (Vec<_>, Vec<_>) =
            record.checks.iter().partition(|it| it.severity.is_repair());
        let mut arms = vec![Object {
            closed: record.closed,
            checks: told.into_iter().map(|check| check.expanded(find)).collect(),
            soft_checks: soft.into_iter().cloned().collect(),
            ..Object::default()
        }];
        for field in &record.fields {
            if field.flatten {
                arms = merged(&arms, &objects(self.form(&field.form, Embedding::Merged)));
                continue;
            }
            let rules: Vec<_> = field.rules.iter().map(|it| expanded(it, find)).collect();
            let description = field.description.as_deref();
            let node = self.ruled(&field.form, &rules, description, Embedding::Nested);
            let property = Property {
                aliases: field.aliases.clone(),
                required: field.missing == Missing::Refused,
                required_if: field.required_if.as_ref().map(|it| it.expanded(find)),
                ..property(&field.name, node)
            };
            for arm in &mut arms {
                if Computed::formula(&field.rules).is_some() {
                    arm.computed.push((arm.field_count(), property.clone()));
                } else {
                    arm.properties.push(property.clone());
                }
            }
        }
        arms
    }

    fn tagged_arms(
        &mut self,
        tagging: &Tagging<String>,
        mut name: Shape,
        variant: &Record,
    ) -> Vec<Object> {
        // The variant's description goes on its arm, and is not repeated inside it.
        let mut payload = |embedding| {
            let mut node = self.record(variant, embedding);
            node.description.take_if(|_| variant.description.is_some());
            node
        };
        if let Shape::Literals { names, .. } = &mut name {
            for (_, description) in names {
                *description = None;
            }
        }
        let tagged = |key, closed| Object {
            closed,
            ..object_of([Property {
                is_tag: true,
                ..property(key, name.into())
            }])
        };
        match tagging {
            Tagging::External => vec![Object {
                closed: true,
                ..object_of([Property {
                    aliases: variant.aliases.clone(),
                    ..property(&variant.name, payload(Embedding::Nested))
                }])
            }],
            Tagging::Internal { tag } => {
                let mut payload = objects(payload(Embedding::Merged));
                // A variant from a JSON Schema keeps its tag as a field, for its checks to name.
                if variant.style == Style::Named {
                    for arm in &mut payload {
                        arm.properties.retain(|it| it.required || it.name != *tag);
                    }
                }
                let closed = variant.style != Style::Unit && payload.iter().all(|arm| arm.closed);
                merged(&[tagged(tag, closed)], &payload)
            }
            Tagging::Adjacent { tag, content } => {
                let mut object = tagged(tag, variant.closed);
                let required = match variant.style {
                    Style::Unit => false,
                    Style::Newtype => variant
                        .fields
                        .iter()
                        .all(|it| it.missing == Missing::Refused),
                    Style::Named | Style::Tuple => true,
                };
                object.properties.push(Property {
                    required,
                    ..property(content, payload(Embedding::Nested))
                });
                vec![object]
            }
        }
    }

    fn field(&mut self, field: &Field, embedding: Embedding) -> Node {
        self.ruled(
            &field.form,
            &field.rules,
            field.description.as_deref(),
            embedding,
        )
    }

    fn ruled(
        &mut self,
        form: &Form,
        rules: &[Rule],
        description: Option<&str>,
        embedding: Embedding,
    ) -> Node {
        let mut node = self.form(form, embedding);
        node.description = description.map(str::to_owned).or(node.description);
        for rule in rules {
            self.add_rule(&mut node, rule);
        }
        node
    }

    /// Puts a rule on `node`. If `node` is a `Cited`, the rule goes on its `value` field.
    fn add_rule(&self, node: &mut Node, rule: &Rule) {
        if !self.reaches_cited(&node.shape, rule) {
            return node.rules.push(rule.clone());
        }
        match (&mut node.shape, rule) {
            (Shape::Optional(inner), _) => self.add_rule(inner, rule),
            // A newtype's other users do not have this rule, so this one gets a copy of it.
            (Shape::Ref(index), _) => {
                let Node {
                    shape,
                    description,
                    rules,
                } = self.definitions[*index].node.clone();
                node.shape = shape;
                node.description = node.description.take().or(description);
                node.rules.extend(rules);
                self.add_rule(node, rule);
            }
            (Shape::Object(cited), _) => {
                if let Some(value) = cited.properties.last_mut() {
                    self.add_rule(&mut value.node, rule);
                }
            }
            (Shape::List(element) | Shape::Map { value: element, .. }, Rule::Each(Each(rules))) => {
                rules.iter().for_each(|rule| self.add_rule(element, rule));
            }
            _ => {}
        }
    }

    fn reaches_cited(&self, shape: &Shape, rule: &Rule) -> bool {
        match (shape.behind(&self.definitions), rule) {
            (Shape::Object(object), _) => object.is_cited,
            (shape, Rule::Each(Each(rules))) => shape.element().is_some_and(|element| {
                rules
                    .iter()
                    .any(|rule| self.reaches_cited(&element.shape, rule))
            }),
            _ => false,
        }
    }

    fn unused_name(&mut self, name: &str) -> String {
        let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let stem = words.join("_");
        let mut name = stem.clone();
        let mut number = 1;
        while name.is_empty() || self.names.contains(&name) {
            number += 1;
            name = format!("{stem}_{number}");
        }
        self.names.insert(name.clone());
        name
    }
}

/// The rule with its conditions in terms of the fields that the model gives.
fn expanded(rule: &Rule, find: FindFormula<'_, '_>) -> Rule {
    let Rule::When(When(condition, rules)) = rule else {
        return rule.clone();
    };
    let rules: Vec<_> = rules.iter().map(|rule| expanded(rule, find)).collect();
    Rule::When(When(Shared::new(condition.expanded(find)), rules.into()))
}

/// The ways in which a flattened type can add its keys to an object.
fn objects(node: Node) -> Vec<Object> {
    match node.shape {
        Shape::Object(object) => vec![object],
        Shape::Union(arms) => exclusive(arms.into_iter().flat_map(objects).collect()),
        Shape::Optional(inner) => {
            let mut arms = objects(*inner);
            if arms
                .iter()
                .all(|arm| arm.properties.iter().any(|property| property.required))
            {
                let keys = arms.iter().flat_map(keys);
                arms.push(Object {
                    excluded: keys.collect(),
                    ..Object::default()
                });
            }
            arms
        }
        Shape::Map { value, .. } => vec![Object {
            rest: Some(value),
            ..Object::default()
        }],
        Shape::Any => vec![Object {
            rest: Some(Box::new(Shape::Any.into())),
            ..Object::default()
        }],
        Shape::Null => vec![Object::default()],
        Shape::Literals { names, .. } => {
            let arms = names.into_iter().map(|(name, _)| Object {
                closed: true,
                ..object_of([property(&name, Shape::Null.into())])
            });
            exclusive(arms.collect())
        }
        _ => Vec::new(),
    }
}

/// Flattening opens a closed arm, which must then refuse the other arms' keys by name.
fn exclusive(mut arms: Vec<Object>) -> Vec<Object> {
    let is_keyed =
        |arm: &Object| arm.closed && matches!(&arm.properties[..], [only] if !only.is_tag);
    let all: Vec<_> = arms
        .iter()
        .filter(|arm| is_keyed(arm))
        .flat_map(keys)
        .collect();
    for arm in arms.iter_mut().filter(|arm| is_keyed(arm)) {
        let others = all.iter().filter(|&key| keys(arm).all(|own| own != *key));
        arm.excluded = others.cloned().collect();
    }
    arms
}

fn keys(object: &Object) -> impl Iterator<Item = String> {
    let names =
        |property: &Property| [vec![property.name.clone()], property.aliases.clone()].concat();
    object.properties.iter().flat_map(names)
}

/// Each of `bases` with each of `additions`. Only a base decides whether the result is closed.
fn merged(bases: &[Object], additions: &[Object]) -> Vec<Object> {
    let pairs = bases.iter().flat_map(|base| {
        additions
            .iter()
            .map(move |addition| (base.clone(), addition.clone()))
    });
    let merge = |(mut base, addition): (Object, Object)| {
        let before = base.field_count();
        let computed = addition.computed.into_iter();
        base.computed
            .extend(computed.map(|(position, field)| (before + position, field)));
        base.properties.extend(addition.properties);
        base.soft_checks.extend(addition.soft_checks);
        base.excluded.extend(addition.excluded);
        base.checks.extend(addition.checks);
        base.rest = base.rest.or(addition.rest);
        base
    };
    pairs.map(merge).collect()
}

fn literal(declared: &Enum, index: usize) -> Shape {
    let variant = &declared.variants[index];
    let open = declared.other == Some(index);
    let is_external = matches!(declared.tagging, Tagging::External);
    let siblings = &declared.variants[..if open { declared.tagged } else { 0 }];
    let elsewhere = siblings
        .iter()
        .filter(|other| other.name != variant.name && !(is_external && other.style == Style::Unit));
    Shape::Literals {
        reserved: elsewhere
            .flat_map(|other| [&other.name].into_iter().chain(&other.aliases))
            .cloned()
            .collect(),
        names: vec![(variant.name.clone(), variant.description.clone())],
        aliases: variant.aliases.clone(),
        open,
    }
}

/// All unit variants share one arm.
fn add_literal(arms: &mut Vec<Node>, literal: Shape) {
    let shared = arms
        .iter_mut()
        .map(|arm| &mut arm.shape)
        .find(|shape| matches!(shape, Shape::Literals { .. }));
    match (shared, literal) {
        (
            Some(Shape::Literals {
                names,
                aliases,
                open,
                reserved,
            }),
            Shape::Literals {
                names: name,
                aliases: more,
                open: is_other,
                reserved: elsewhere,
            },
        ) => {
            names.extend(name);
            aliases.extend(more);
            *open |= is_other;
            reserved.extend(elsewhere);
        }
        (_, literal) => arms.push(literal.into()),
    }
}

fn property(name: &str, node: Node) -> Property {
    Property {
        name: name.to_owned(),
        aliases: Vec::new(),
        node,
        required: true,
        is_tag: false,
        required_if: None,
    }
}

fn object_of<const N: usize>(properties: [Property; N]) -> Object {
    Object {
        properties: properties.into(),
        ..Object::default()
    }
}

fn union(arms: Vec<Object>) -> Node {
    one_of(
        arms.into_iter()
            .map(|arm| Shape::Object(arm).into())
            .collect(),
    )
}

fn one_of(arms: Vec<Node>) -> Node {
    match <[Node; 1]>::try_from(arms) {
        Ok([only]) => only,
        Err(arms) => Shape::Union(arms).into(),
    }
}
