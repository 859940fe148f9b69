//! `anyOf`, `oneOf` and lists of types, as the `Option`s and enums that they stand for.

use std::collections::HashSet;

use super::fault::LoadResult;
use super::keywords::OF_PYDANTIC;
use super::loader::{LoadedValue, Loader, type_description};
use super::parts::{SchemaPart, all, list, text};
use crate::issue::quoted;
use crate::json::Ordered;
use crate::schema::Rule;
use crate::schema::declaration::{
    Body, Core, Enum, Field, Form, Missing, Record, Style, Tagging, Type,
};

impl<'a> Loader<'a> {
    /// The arms of the first union for which no arm is chosen yet, and whether it is a `oneOf`.
    pub(super) fn arms(
        &mut self,
        parts: &[SchemaPart<'a>],
    ) -> LoadResult<'a, Option<(Vec<LoadedValue>, bool)>> {
        let next = parts.iter().enumerate().find_map(|(index, part)| {
            let keywords = ["anyOf", "oneOf"].into_iter();
            let mut keywords = keywords.filter(|keyword| part.json.get(keyword).is_some());
            Some((index, keywords.nth(part.unions_taken)?))
        });
        let Some((index, keyword)) = next else {
            return Ok(None);
        };
        let mut around = parts.to_vec();
        around[index].unions_taken += 1;
        for part in &mut around {
            part.is_described_outside = true;
            part.name = None;
        }
        if !is_more_than(&around[index], keyword) {
            around.remove(index);
        }
        let mut arms = Vec::new();
        for arm in list(parts[index].json, keyword)? {
            for part in &around {
                self.count_work(part.json, 0, 0)?;
            }
            let mut own = self.parts_of_arm(arm, &parts[index])?;
            require_tags(&parts[index], &mut own);
            arms.extend(self.value(&[&around[..], &own].concat())?);
        }
        Ok(Some((arms, keyword == "oneOf")))
    }

    pub(super) fn union(
        &mut self,
        parts: &[SchemaPart<'a>],
        mut arms: Vec<LoadedValue>,
        exclusive: bool,
    ) -> Option<LoadedValue> {
        let is_null = |arm: &&LoadedValue| matches!(arm.form, Form::Unit | Form::Optional(_));
        let nulls = arms.iter().filter(is_null).count();
        let is_nullable = nulls == 1 || (nulls > 1 && !exclusive);
        // In a `oneOf`, a null also fits an arm that takes any value, and then fits two.
        if exclusive && nulls > 0 && arms.iter().any(|arm| matches!(arm.form, Form::Any)) {
            return Some(self.untagged(parts, arms, exclusive));
        }
        arms.retain(|arm| !matches!(arm.form, Form::Unit));
        for arm in &mut arms {
            if let Form::Optional(inner) = &arm.form {
                arm.form = Form::clone(inner);
            }
        }
        if !exclusive && OF_PYDANTIC.iter().any(|it| !all(parts, it).is_empty()) {
            join_numbers(&mut arms);
        }
        join_decimal(&mut arms);
        self.join_names(parts, &mut arms, exclusive);
        let mut value = match <[LoadedValue; 1]>::try_from(arms) {
            Ok([only]) => only,
            Err(arms) if arms.is_empty() => return is_nullable.then(|| Form::Unit.into()),
            Err(arms) => self.untagged(parts, arms, exclusive),
        };
        if is_nullable {
            value.form = Form::Optional(Box::new(value.form));
        }
        Some(value)
    }

    fn untagged(
        &mut self,
        parts: &[SchemaPart<'a>],
        arms: Vec<LoadedValue>,
        exclusive: bool,
    ) -> LoadedValue {
        let declared = Enum {
            description: type_description(parts),
            variants: arms.into_iter().map(LoadedValue::into_newtype).collect(),
            exclusive,
            ..Enum::default()
        };
        self.define(parts, Body::Enum(declared)).into()
    }

    /// Makes one enum of the arms that are bare names, so that one issue lists them all.
    fn join_names(
        &mut self,
        parts: &[SchemaPart<'a>],
        arms: &mut Vec<LoadedValue>,
        exclusive: bool,
    ) {
        let names = |arm: &LoadedValue| match arm.form {
            Form::Named(index) if arm.rules.is_empty() => match &self.types[index].body {
                Body::Enum(it) if it.is_names() && it.tagged > 0 => Some(&it.variants),
                _ => None,
            },
            _ => None,
        };
        if arms.iter().filter_map(names).count() < 2 {
            return;
        }
        // A name in two arms of a `oneOf` is not allowed, so those arms stay apart.
        let mut distinct = HashSet::new();
        let mut all = arms.iter().filter_map(names).flatten();
        if exclusive && !all.all(|variant| distinct.insert(&variant.name)) {
            return;
        }
        let mut variants = Vec::new();
        let mut seen = HashSet::new();
        arms.retain(|arm| {
            let Some(own) = names(arm) else { return true };
            if seen.insert(own.as_ptr()) {
                let of_arm = arm.description.as_ref().filter(|_| own.len() == 1);
                variants.extend(own.iter().map(|variant| Record {
                    description: of_arm.or(variant.description.as_ref()).cloned(),
                    ..variant.clone()
                }));
            }
            false
        });
        arms.insert(0, self.names(parts, variants).into());
    }
}

/// A `discriminator` chooses the arm by a key, so that key must be there even if it has a default.
fn require_tags<'a>(union: &SchemaPart<'a>, arm: &mut [SchemaPart<'a>]) {
    let discriminator = union.json.get("discriminator");
    let own = discriminator.and_then(|it| text(it, "propertyName"));
    let is_required = |tag: &str| {
        let mut required = arm
            .iter()
            .flat_map(|it| list(it.json, "required").unwrap_or_default());
        required.any(|name| matches!(name, Ordered::Text(name) if name == tag))
    };
    let tags = union.required_tags.iter().copied().chain(own);
    let tags = tags.filter(|tag| !is_required(tag)).collect();
    if let Some(part) = arm.iter_mut().find(|part| part.is_shaping()) {
        part.required_tags = tags;
    }
}

/// Whether a part shapes its value by more than this union. If not, its arms are the same types
/// here as wherever else they are used.
fn is_more_than(part: &SchemaPart<'_>, union: &str) -> bool {
    part.shaping_keywords().any(|keyword| keyword != union) || part.attributes.has_checks()
}

/// pydantic's bounded `int | float` is one number, so that an issue names the bound and not the type.
fn join_numbers(arms: &mut Vec<LoadedValue>) {
    let rules = |arm: &LoadedValue| arm.rules.iter().map(stored).collect::<Vec<_>>();
    if let Some(of_number) = arms
        .iter()
        .find(|arm| matches!(arm.form, Form::Double))
        .map(rules)
    {
        arms.retain(|arm| !matches!(arm.form, Form::Integer { .. }) || rules(arm) != of_number);
    }
}

/// Rules are equal if they are stored alike.
fn stored(rule: &Rule) -> Option<String> {
    serde_json::to_string(rule).ok()
}

/// A number, or a string that spells one, is one decimal under the rules of both.
fn join_decimal(arms: &mut Vec<LoadedValue>) {
    let text = arms
        .iter()
        .position(|arm| matches!(arm.form, Form::DecimalText));
    let number = arms.iter().position(|arm| matches!(arm.form, Form::Double));
    if let (Some(text), Some(number)) = (text, number) {
        let mut rules = std::mem::take(&mut arms[text].rules);
        // A keyword beside the union has given its rule to both arms.
        let of_number: HashSet<_> = arms[number].rules.iter().map(stored).collect();
        rules.retain(|rule| !of_number.contains(&stored(rule)));
        arms[number].rules.extend(rules);
        arms[number].form = Form::Decimal;
        arms.remove(text);
    }
}

/// Makes a tagged enum of each union of objects that one required key tells apart.
pub(super) fn tag_unions(types: &mut [Type]) {
    for index in 0..types.len() {
        if let Body::Enum(union) = &types[index].body
            && union.tagged == 0
            && let Some(tagged) = tagged(union, types)
        {
            types[index].body = Body::Enum(tagged);
        }
    }
}

fn tagged(union: &Enum, types: &[Type]) -> Option<Enum> {
    let arms = union.variants.iter().map(|arm| {
        let field = arm.fields.first().filter(|field| field.rules.is_empty())?;
        let core = Core::of(&field.form, &[], types);
        match core.body? {
            Body::Struct(record) if record.style == Style::Named && !core.is_optional => {
                Some((field, record))
            }
            _ => None,
        }
    });
    let arms: Vec<_> = arms.collect::<Option<_>>()?;
    let candidates = arms.first()?.1.fields.iter();
    let (tag, names) = candidates
        .filter(|it| only_name(it, types).is_some())
        .take(8)
        .find_map(|tag| {
            let tags = arms
                .iter()
                .map(|(_, record)| record.fields.iter().find(|it| it.name == tag.name));
            let names: Vec<_> = tags
                .map(|field| only_name(field?, types))
                .collect::<Option<_>>()?;
            (names.iter().collect::<HashSet<_>>().len() == names.len())
                .then_some((&tag.name, names))
        })?;
    let variants = arms.iter().zip(names).map(|((arm, record), name)| {
        let mut variant = Record::clone(record);
        variant.name.clone_from(name);
        variant.description = arm.description.clone().or(variant.description);
        // The enum reads the tag. Its field stays, so that the positions in checks still hold.
        for field in variant.fields.iter_mut().filter(|field| field.name == *tag) {
            field.missing = Missing::Default(quoted(name));
        }
        variant
    });
    Some(Enum {
        description: union.description.clone(),
        tagging: Tagging::Internal { tag: tag.clone() },
        variants: variants.collect(),
        tagged: arms.len(),
        ..Enum::default()
    })
}

/// The one string that a required field may be.
fn only_name<'t>(field: &'t Field, types: &'t [Type]) -> Option<&'t String> {
    let core = Core::of(&field.form, &[], types);
    let is_required = field.missing == Missing::Refused && !core.is_optional;
    match core.body? {
        Body::Enum(it) if is_required && it.is_names() && it.tagged == 1 => {
            Some(&it.variants[0].name)
        }
        _ => None,
    }
}
