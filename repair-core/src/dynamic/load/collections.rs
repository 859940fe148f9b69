//! Objects, maps, lists and tuples.

use std::collections::HashSet;

use super::fault::{LoadResult, refuse};
use super::fit::keeps;
use super::loader::{LoadedValue, Loader, type_description};
use super::parts::{SchemaPart, address, all, list, members, string};
use super::scalars::{ITEMS, KEYS, counts, length};
use crate::issue::quoted;
use crate::json::Ordered;
use crate::schema::declaration::{
    Body, Core, Field, Form, MAX_DEFAULT_BYTES, Missing, Record, Style,
};
use crate::schema::rules::{Counts, Length, Unique};
use crate::schema::{Literal, Rule};

const EMPTY: Rule = Rule::Length(Length(Counts::exactly(0)));

impl<'a> Loader<'a> {
    pub(super) fn object(&mut self, parts: &[SchemaPart<'a>]) -> LoadResult<'a, LoadedValue> {
        let mut names = Vec::new();
        let mut required = HashSet::new();
        for properties in all(parts, "properties") {
            names.extend(members(properties)?.iter().map(|(name, _)| &**name));
        }
        for part in parts {
            for name in list(part.json, "required")? {
                names.push(string(name)?);
                required.insert(string(name)?);
            }
            names.extend(&part.required_tags);
            required.extend(&part.required_tags);
        }
        let mut seen = HashSet::new();
        names.retain(|name| seen.insert(*name));

        let rest = self.rest(parts, names.is_empty())?;
        let length = length(parts, &KEYS)?;
        let rest = match rest {
            OtherKeys::Kept(map) if names.is_empty() => return Ok(LoadedValue::new(map, length)),
            _ if !length.is_empty() => {
                return refuse(
                    parts[0].json,
                    "the number of keys can be enforced only on a map",
                );
            }
            rest => rest,
        };
        let mut record = Record {
            description: type_description(parts),
            closed: matches!(rest, OtherKeys::Refused),
            ..Record::default()
        };
        let mut conditions = Vec::new();
        for name in names {
            let own = self.parts(parts.iter().filter_map(|part| property(part, parts, name)))?;
            let value = match self.value(&own)? {
                Some(value) if self.allows_key(parts, name)? => value,
                Some(_) => {
                    let why = format!("`propertyNames` rules out its property {}", quoted(name));
                    return refuse(parts[0].json, why);
                }
                None if required.contains(name) => {
                    return refuse(own[0].json, "this is required, and no value can satisfy it");
                }
                None if record.closed => continue,
                None => self.never(),
            };
            let missing = match all(&own, "default").first().map(ToString::to_string) {
                _ if required.contains(name) => Missing::Refused,
                Some(default) if default.len() <= MAX_DEFAULT_BYTES => Missing::Default(default),
                _ => Missing::Omitted,
            };
            conditions.push((record.fields.len(), own));
            record.fields.push(value.into_field(name, missing));
        }
        if let OtherKeys::Kept(map) = rest {
            record.fields.push(Field {
                flatten: true,
                ..LoadedValue::from(map).into_field("", Missing::Refused)
            });
        }
        self.deferred.attach(self.types.len(), parts, conditions);
        Ok(self.define(parts, Body::Struct(record)).into())
    }

    /// Whether `propertyNames` allows the name of one of the object's own properties.
    fn allows_key(&mut self, parts: &[SchemaPart<'a>], name: &str) -> LoadResult<'a, bool> {
        let mut schemas = all(parts, "propertyNames");
        let Some(&first) = schemas.first() else {
            return Ok(true);
        };
        schemas.push(self.text_type);
        let Some(key) = self.value_of(schemas)? else {
            return Ok(false);
        };
        let core = Core::of(&key.form, &[], &self.types);
        let is_of_form = match (core.form, core.body) {
            (Form::Text, _) => true,
            (_, Some(Body::Enum(it))) if it.is_names() => {
                it.variants.iter().any(|variant| variant.name == name)
            }
            _ => return refuse(first, "this cannot be enforced beside `properties`"),
        };
        let name = Literal::Text(name.into());
        Ok(is_of_form && key.rules.iter().all(|rule| keeps(&name, rule)))
    }

    /// What becomes of the keys that no part names.
    fn rest(&mut self, parts: &[SchemaPart<'a>], is_map: bool) -> LoadResult<'a, OtherKeys> {
        let mut values = all(parts, "additionalProperties");
        values.extend(
            parts
                .iter()
                .filter_map(|part| unevaluated(part, parts, None)),
        );
        let names = all(parts, "propertyNames");
        let mut key_rule = None;
        for patterned in all(parts, "patternProperties") {
            let is_closed = values.iter().all(|json| **json == Ordered::Bool(false));
            match members(patterned)? {
                [] => {}
                // That is how pydantic and schemars write a map whose keys have a pattern.
                [(pattern, value)] if is_map && is_closed && key_rule.is_none() => {
                    key_rule = Some(self.regex(pattern, value)?);
                    values = vec![value];
                }
                _ => {
                    return refuse(
                        patterned,
                        "this can be enforced only as the one pattern of a map",
                    );
                }
            }
        }
        if !is_map && values.is_empty() && names.is_empty() {
            return Ok(OtherKeys::Dropped);
        }
        let key = self.value_of([names, vec![self.text_type]].concat())?;
        let (Some(mut key), Some(value)) = (key, self.value_of(values)?) else {
            return Ok(OtherKeys::Refused);
        };
        key.rules.extend(key_rule);
        Ok(OtherKeys::Kept(Form::Map(
            Box::new(key.into_form()),
            Box::new(value.into_form()),
        )))
    }

    pub(super) fn array(&mut self, parts: &[SchemaPart<'a>]) -> LoadResult<'a, LoadedValue> {
        let mut layouts = Vec::new();
        for part in parts {
            layouts.push(match part.json.get("items") {
                // Before draft 2020-12.
                Some(Ordered::List(first)) => (&first[..], part.json.get("additionalItems")),
                rest => (list(part.json, "prefixItems")?, rest),
            });
        }
        let at = |index: usize| -> Vec<_> {
            let layouts = layouts.iter();
            layouts
                .filter_map(|(first, rest)| first.get(index).or(*rest))
                .collect()
        };
        let mut is_unique = false;
        for json in all(parts, "uniqueItems") {
            let Ordered::Bool(flag) = json else {
                return refuse(json, "must be true or false");
            };
            is_unique |= flag;
        }
        let width = layouts
            .iter()
            .map(|(first, _)| first.len())
            .max()
            .unwrap_or(0);
        let rest = self.value_of(at(width))?;
        if width == 0 {
            let mut rules = length(parts, &ITEMS)?;
            rules.extend(is_unique.then_some(Rule::Unique(Unique)));
            rules.extend(rest.is_none().then_some(EMPTY));
            let item = rest.map_or(Form::Any, LoadedValue::into_form);
            return Ok(LoadedValue::new(Form::List(Box::new(item)), rules));
        }

        let Counts { min, max } = counts(parts, &ITEMS)?;
        let goes_on = rest.is_some() && !at(width).is_empty() && max.is_none_or(|max| max > width);
        if goes_on || min > width || is_unique {
            return refuse(
                parts[0].json,
                "a tuple with further or unique items cannot be enforced",
            );
        }
        let shortest = if all(parts, "minItems").is_empty() {
            width
        } else {
            min
        };
        let mut record = Record {
            style: Style::Tuple,
            ..Record::default()
        };
        for index in 0..max.map_or(width, |max| max.min(width)) {
            let value = self.value_of(at(index))?.unwrap_or_else(|| self.never());
            let missing = if index < shortest {
                Missing::Refused
            } else {
                Missing::Omitted
            };
            record
                .fields
                .push(value.into_field(&index.to_string(), missing));
        }
        record.description = type_description(parts);
        Ok(self.define(parts, Body::Struct(record)).into())
    }
}

/// What becomes of the keys that are none of an object's properties.
enum OtherKeys {
    Dropped,
    Refused,
    /// They are kept in a map of this form.
    Kept(Form),
}

/// The schema that one of an object's `parts` has for the key `name`.
fn property<'a>(
    part: &SchemaPart<'a>,
    parts: &[SchemaPart<'a>],
    name: &str,
) -> Option<&'a Ordered> {
    named_property(part, name)
        .or_else(|| part.json.get("additionalProperties"))
        .or_else(|| unevaluated(part, parts, Some(name)))
}

fn named_property<'a>(part: &SchemaPart<'a>, name: &str) -> Option<&'a Ordered> {
    part.json.get("properties")?.get(name)
}

/// The `unevaluatedProperties` of `part`, unless it or a schema that it brings in has another for the
/// key. `None` stands for a key that no part names.
fn unevaluated<'a>(
    part: &SchemaPart<'a>,
    parts: &[SchemaPart<'a>],
    key: Option<&str>,
) -> Option<&'a Ordered> {
    let schema = part.json.get("unevaluatedProperties")?;
    let evaluates = |it: &SchemaPart<'_>| {
        it.json.get("additionalProperties").is_some()
            || key.is_some_and(|key| named_property(it, key).is_some())
    };
    let mut inner = parts
        .iter()
        .filter(|it| it.evaluates_for.contains(&address(part.json)));
    let is_evaluated = evaluates(part)
        || inner.any(|it| evaluates(it) || it.json.get("unevaluatedProperties").is_some());
    (!is_evaluated).then_some(schema)
}
