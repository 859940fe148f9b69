//! Describes derived types, lowering enums and flattened fields to unions of objects.

use crate::schema::{Check, Expr, Node, Object, Property, Shape};
use crate::validate::definitions::Definitions;
use crate::validate::record::{Enum, Field, Record, Style, Tagging};
use crate::validate::wire::Outline;

pub fn describe_record(
    definitions: &mut Definitions,
    record: &'static Record,
    outlines: &[Outline],
) -> Node {
    let mut fields = record.fields.iter().zip(outlines);
    let mut node = match (record.style, fields.clone().next()) {
        (Style::Named, _) => union(named_arms(definitions, record, &mut fields)),
        (Style::Tuple, _) => {
            let nodes = fields.map(|(field, outline)| nested_field(definitions, field, outline));
            let nodes: Vec<_> = nodes.collect();
            // Fields with a default may be left off the end.
            let lengths = (outlines
                .iter()
                .take_while(|outline| !outline.has_default)
                .count()..=nodes.len())
                .rev();
            one_of(
                lengths
                    .map(|length| Shape::Tuple(nodes[..length].to_vec()).into())
                    .collect(),
            )
        }
        (Style::Newtype, Some((field, outline))) => describe_field(definitions, field, outline),
        _ => Shape::Null.into(),
    };
    node.description = owned(record.description).or(node.description);
    node
}

pub fn describe_enum(
    definitions: &mut Definitions,
    declared: &'static Enum,
    outlines: &[&[Outline]],
) -> Node {
    let mut arms = Vec::new();
    let variants = declared
        .variants
        .iter()
        .zip(outlines.iter().copied())
        .enumerate();
    for (index, (variant, outlines)) in variants {
        if index >= declared.tagged {
            arms.push(describe_record(definitions, variant, outlines));
            continue;
        }
        let name = literal(declared, index);
        match (declared.tagging, variant.style) {
            (Tagging::External, Style::Unit) => add_literal(&mut arms, name),
            (tagging, _) => {
                let mut arm = union(tagged_arms(definitions, tagging, name, variant, outlines));
                arm.description = owned(variant.description);
                arms.push(arm);
            }
        }
    }
    let mut node = one_of(arms);
    node.description = owned(declared.description).or(node.description);
    node
}

fn named_arms(
    definitions: &mut Definitions,
    record: &Record,
    fields: &mut dyn Iterator<Item = (&'static Field, &Outline)>,
) -> Vec<Object> {
    let checks = record.checks.iter().map(Check::resolved).collect();
    let mut arms = vec![Object {
        closed: record.closed,
        checks,
        ..Object::default()
    }];
    for (field, outline) in fields {
        let addition = if field.flatten {
            objects(definitions.inlined(outline.describe))
        } else {
            let node = nested_field(definitions, field, outline);
            vec![object_of([Property {
                aliases: all_owned(field.aliases),
                required: outline.required,
                required_if: field.required_if.map(Expr::resolved),
                ..property(field.wire, node)
            }])]
        };
        arms = merged(&arms, &addition);
    }
    arms
}

fn tagged_arms(
    definitions: &mut Definitions,
    tagging: Tagging,
    mut name: Shape,
    variant: &'static Record,
    outlines: &[Outline],
) -> Vec<Object> {
    // The variant's description goes on its arm, and is not told twice.
    let describe = |definitions: &mut Definitions| {
        let mut node = describe_record(definitions, variant, outlines);
        node.description.take_if(|_| variant.description.is_some());
        node
    };
    if let Shape::Literals { names, .. } = &mut name {
        for (_, description) in names {
            *description = None;
        }
    }
    let tag = |key| Property {
        is_tag: true,
        ..property(key, name.into())
    };
    match tagging {
        Tagging::External => {
            let payload = Property {
                aliases: all_owned(variant.aliases),
                ..property(variant.name, definitions.nested(describe))
            };
            vec![Object {
                closed: true,
                ..object_of([payload])
            }]
        }
        Tagging::Internal { tag: key } => {
            let payload = objects(definitions.inlined(describe));
            let closed = variant.style != Style::Unit && payload.iter().all(|arm| arm.closed);
            merged(
                &[Object {
                    closed,
                    ..object_of([tag(key)])
                }],
                &payload,
            )
        }
        Tagging::Adjacent { tag: key, content } => {
            let mut object = Object {
                closed: variant.closed,
                ..object_of([tag(key)])
            };
            let required = match variant.style {
                Style::Unit => false,
                Style::Newtype => outlines.iter().all(|outline| outline.required),
                Style::Named | Style::Tuple => true,
            };
            object.properties.push(Property {
                required,
                ..property(content, definitions.nested(describe))
            });
            vec![object]
        }
    }
}

/// The ways in which a flattened type can lend its keys to an object.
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
        base.properties.extend(addition.properties);
        base.excluded.extend(addition.excluded);
        base.checks.extend(addition.checks);
        base.rest = base.rest.or(addition.rest);
        base
    };
    pairs.map(merge).collect()
}

fn literal(declared: &Enum, index: usize) -> Shape {
    let (variant, open) = (&declared.variants[index], declared.other == Some(index));
    let is_external = matches!(declared.tagging, Tagging::External);
    let elsewhere = declared.variants[..declared.tagged].iter().filter(|other| {
        open && other.name != variant.name && !(is_external && other.style == Style::Unit)
    });
    Shape::Literals {
        reserved: elsewhere
            .flat_map(Record::names)
            .map(str::to_owned)
            .collect(),
        names: vec![(variant.name.to_owned(), owned(variant.description))],
        aliases: all_owned(variant.aliases),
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

fn nested_field(definitions: &mut Definitions, field: &Field, outline: &Outline) -> Node {
    definitions.nested(|definitions| describe_field(definitions, field, outline))
}

fn describe_field(definitions: &mut Definitions, field: &Field, outline: &Outline) -> Node {
    let mut node = (outline.describe)(definitions);
    node.description = owned(field.description).or(node.description);
    for rule in field.rules {
        definitions.add_rule(&mut node, rule);
    }
    node
}

fn owned(text: Option<&str>) -> Option<String> {
    text.map(str::to_owned)
}

fn all_owned(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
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
