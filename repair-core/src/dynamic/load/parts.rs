//! The schemas that apply to one value, and their keywords.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::attribute::Attributes;
use super::fault::{LoadFault, LoadResult, refuse};
use super::keywords;
use super::loader::Loader;
use crate::json::{Number, Ordered};

/// Identifies a schema by its place in the document, which stays put while it is loaded.
pub(super) type Address = usize;

pub(super) fn address(json: &Ordered) -> Address {
    std::ptr::from_ref(json).addr()
}

/// One of the schemas that apply to a value.
#[derive(Clone)]
pub(super) struct SchemaPart<'a> {
    pub json: &'a Ordered,
    pub attributes: Rc<Attributes<'a>>,
    /// The name that a `$ref` gave it. Such a part describes a type, and not one use of it.
    pub name: Option<&'a str>,
    /// For how many of its `anyOf` and `oneOf` an arm has been chosen.
    pub unions_taken: usize,
    /// Whether its description and attributes have already been put on a union around this value.
    pub is_described_outside: bool,
    /// The schemas around it whose `unevaluatedProperties` leaves out the keys that it names.
    pub evaluates_for: Vec<Address>,
    /// The keys that the `discriminator` of a union around it makes required.
    pub required_tags: Vec<&'a str>,
}

impl SchemaPart<'_> {
    /// Whether it says anything about the form of the value.
    pub fn is_shaping(&self) -> bool {
        self.shaping_keywords().next().is_some() || self.attributes.has_checks()
    }

    pub fn shaping_keywords(&self) -> impl Iterator<Item = &'static str> {
        keywords::shaping().filter(|key| self.json.get(key).is_some())
    }

    /// The `evaluates_for` of a schema that this one brings in, by `$ref`, `allOf` or a union.
    pub fn evaluates_for_inner(&self) -> Vec<Address> {
        let own = self
            .json
            .get("unevaluatedProperties")
            .map(|_| address(self.json));
        self.evaluates_for.iter().copied().chain(own).collect()
    }

    pub fn admits_nothing(&self) -> bool {
        *self.json == Ordered::Bool(false) || self.json.get("not").is_some()
    }
}

impl<'a> Loader<'a> {
    /// These schemas, each with those that its `$ref` and `allOf` bring in.
    pub(super) fn parts(
        &mut self,
        schemas: impl IntoIterator<Item = &'a Ordered>,
    ) -> LoadResult<'a, Vec<SchemaPart<'a>>> {
        let mut parts = Vec::new();
        for schema in schemas {
            self.gather(schema, None, &[], &mut Vec::new(), &mut parts)?;
        }
        Ok(parts)
    }

    /// The parts of one arm of the union in `union`.
    pub(super) fn parts_of_arm(
        &mut self,
        arm: &'a Ordered,
        union: &SchemaPart<'a>,
    ) -> LoadResult<'a, Vec<SchemaPart<'a>>> {
        let mut parts = Vec::new();
        self.gather(
            arm,
            None,
            &union.evaluates_for_inner(),
            &mut Vec::new(),
            &mut parts,
        )?;
        Ok(parts)
    }

    fn gather(
        &mut self,
        json: &'a Ordered,
        name: Option<&'a str>,
        evaluates_for: &[Address],
        ancestors: &mut Vec<&'a Ordered>,
        parts: &mut Vec<SchemaPart<'a>>,
    ) -> LoadResult<'a, ()> {
        if ancestors.iter().any(|outer| std::ptr::eq(*outer, json)) {
            return refuse(json, "it is defined as itself");
        }
        self.count_work(json, parts.len(), ancestors.len())?;
        let is_same = |part: &SchemaPart<'_>| {
            std::ptr::eq(part.json, json) && part.evaluates_for == evaluates_for
        };
        if parts.iter().any(is_same) {
            return Ok(());
        }
        keywords::check(json)?;
        let part = SchemaPart {
            json,
            attributes: Rc::new(Attributes::of(json, &mut self.patterns)?),
            name,
            unions_taken: 0,
            is_described_outside: false,
            evaluates_for: evaluates_for.to_vec(),
            required_tags: Vec::new(),
        };
        let evaluates_for = &part.evaluates_for_inner();
        parts.push(part);
        ancestors.push(json);
        if let Some(reference) = json.get("$ref") {
            let Ordered::Text(pointer) = reference else {
                return refuse(reference, "must be a string");
            };
            let base = self.reference_bases.get(&address(json));
            let nested = base.and_then(|base| resolve(base, pointer));
            let Some(target) = nested.or_else(|| resolve(self.document, pointer)) else {
                return refuse(
                    reference,
                    "must point into this schema, as `#/$defs/Name` does; nothing is fetched",
                );
            };
            self.gather(
                target,
                pointer.rsplit('/').next(),
                evaluates_for,
                ancestors,
                parts,
            )?;
        }
        for schema in list(json, "allOf")? {
            self.gather(schema, name, evaluates_for, ancestors, parts)?;
        }
        ancestors.pop();
        Ok(())
    }
}

/// The members of what must be an object with no key twice.
pub(super) fn members(json: &Ordered) -> LoadResult<'_, &[(String, Ordered)]> {
    let Ordered::Object(members) = json else {
        return refuse(json, "must be an object");
    };
    let mut seen = HashSet::new();
    match members.iter().find(|(key, _)| !seen.insert(key)) {
        Some((_, repeat)) => refuse(repeat, "this key stands twice"),
        None => Ok(members),
    }
}

/// For each schema with a `$ref`, the nearest schema around it with an `$id`, where `#` then points.
pub(super) fn reference_bases(document: &Ordered) -> HashMap<Address, &Ordered> {
    let mut bases = HashMap::new();
    let mut pending = vec![(document, document)];
    while let Some((json, mut base)) = pending.pop() {
        if text(json, "$id").is_some_and(|id| !id.starts_with('#')) {
            base = json;
        }
        if json.get("$ref").is_some() {
            bases.insert(address(json), base);
        }
        match json {
            Ordered::List(items) => pending.extend(items.iter().map(|item| (item, base))),
            Ordered::Object(members) => pending.extend(members.iter().map(|(_, it)| (it, base))),
            _ => {}
        }
    }
    bases
}

/// The value that a local `$ref` points to.
pub(super) fn resolve<'a>(document: &'a Ordered, reference: &str) -> Option<&'a Ordered> {
    let pointer = percent_decoded(reference.strip_prefix('#')?)?;
    let mut steps = pointer.split('/');
    steps.next().filter(|anchor| anchor.is_empty())?;
    steps.try_fold(document, |json, step| match json {
        Ordered::List(items) => items.get(step.parse::<usize>().ok()?),
        _ => json.get(&step.replace("~1", "/").replace("~0", "~")),
    })
}

fn percent_decoded(text: &str) -> Option<String> {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next()?);
    for piece in pieces {
        let (hex, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(hex, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}

/// The value of a keyword in each part that has it.
pub(super) fn all<'a>(parts: &[SchemaPart<'a>], keyword: &str) -> Vec<&'a Ordered> {
    parts.iter().filter_map(|it| it.json.get(keyword)).collect()
}

pub(super) fn text<'a>(json: &'a Ordered, keyword: &str) -> Option<&'a str> {
    match json.get(keyword)? {
        Ordered::Text(text) => Some(text),
        _ => None,
    }
}

/// The items of a keyword that must be a list if it is there.
pub(super) fn list<'a>(json: &'a Ordered, keyword: &str) -> LoadResult<'a, &'a [Ordered]> {
    match json.get(keyword) {
        None => Ok(&[]),
        Some(Ordered::List(items)) => Ok(items),
        Some(other) => refuse(other, "must be a list"),
    }
}

pub(super) fn string(json: &Ordered) -> LoadResult<'_, &str> {
    match json {
        Ordered::Text(text) => Ok(text),
        _ => refuse(json, "must be a string"),
    }
}

pub(super) fn number(json: &Ordered) -> LoadResult<'_, Number> {
    let number = match json {
        Ordered::Number(text) => parse_number(text),
        _ => None,
    };
    number.ok_or_else(|| LoadFault::at(json, "must be a number of ordinary size"))
}

/// An integer exactly, and any other number as the nearest float.
pub(super) fn parse_number(text: &str) -> Option<Number> {
    let integer = text.parse().ok().map(Number::signed);
    let float = || text.parse().ok().filter(|it: &f64| it.is_finite());
    integer.or_else(|| float().map(Number::Double))
}
