//! Finds the variant of an enum by its tag, in each of serde's representations.

use std::any::TypeId;

use super::fields::{report_absent, report_missing};
use super::keys::{only, settle_repeat};
use super::positions::read_unit;
use super::untagged;
use crate::document::spelling::same_name;
use crate::issue::{Code, MendKind, quoted};
use crate::json::syntax::{Json, Member, Members, Tree, Value};
use crate::schema::record::{Enum, Field};
use crate::schema::{Style, Tagging};
use crate::validate::claims::Claims;
use crate::validate::place::Place;
use crate::validate::reader::{AN_OBJECT, EnumId, Reader};
use crate::validate::view::{PartialValue, Read};

/// Reads the fields of the variant with this index. For a unit variant it reads nothing.
type Build<T> = fn(usize, Json<'_>, &Place<'_>, &mut Reader<'_>) -> Read<T>;

#[inline]
pub fn read_enum<T: 'static>(
    declared: &Enum<'_>,
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    build: Build<T>,
) -> Read<T> {
    read_variants((TypeId::of::<T>(), 0), declared, json, at, reader, build)
}

#[inline]
pub(crate) fn read_variants<T>(
    id: EnumId,
    declared: &Enum<'_>,
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    build: impl Fn(usize, Json<'_>, &Place<'_>, &mut Reader<'_>) -> Read<T>,
) -> Read<T> {
    let variants = Variants { declared, build };
    let untagged_count = declared.variants.len() - declared.tagged;
    if untagged_count == 0 {
        return variants.read_tagged(json, at, reader);
    }
    // The tagged variants together are the first arm.
    let tagged_arms = usize::from(declared.tagged > 0);
    untagged::read(
        id,
        tagged_arms + untagged_count,
        json,
        at,
        reader,
        &|arm, at, reader| match arm.checked_sub(tagged_arms) {
            Some(arm) => variants.read_payload(declared.tagged + arm, json, at, reader),
            None => variants.read_tagged(json, at, reader),
        },
    )
}

struct Variants<'r, B> {
    declared: &'r Enum<'r>,
    build: B,
}

impl<T, B: Fn(usize, Json<'_>, &Place<'_>, &mut Reader<'_>) -> Read<T>> Variants<'_, B> {
    fn read_tagged(&self, json: Json<'_>, at: &Place<'_>, reader: &mut Reader<'_>) -> Read<T> {
        let declared = self.declared;
        match (json.value(), declared.tagging) {
            (Value::Object(members), _) => self.read_object(json, members, at, reader),
            (Value::Text(text), Tagging::External) if !is_encoded(declared, text) => {
                let index = identify(declared, json, at, reader)?;
                if declared.variants[index].style != Style::Unit {
                    let name = quoted(declared.variants[index].name);
                    return Err(reader.refuse(json, at, Code::TypeMismatch, || {
                        format!("must be an object with the data under the key {name}")
                    }));
                }
                (self.build)(index, json, at, reader)
            }
            (_, Tagging::External) if is_all_units(declared) => {
                Err(reader.mismatch(json, at, one_of(declared)))
            }
            _ => reader.decode(json, at, AN_OBJECT, &mut |json, reader| {
                self.read_tagged(json, at, reader)
            }),
        }
    }

    fn read_object(
        &self,
        json: Json<'_>,
        members: Members<'_>,
        at: &Place<'_>,
        reader: &mut Reader<'_>,
    ) -> Read<T> {
        let own_claims = Claims::new(&members);
        let object = TaggedObject {
            json,
            members: members.clone(),
            claims: at.claims.unwrap_or(&own_claims),
            at,
        };
        let tagged = object.variant(self.declared, reader);
        reader.tally.contradicted |= tagged.is_err();
        let (index, content) = tagged?;
        let variant = &self.declared.variants[index];
        let value = match self.declared.tagging {
            Tagging::External => {
                self.read_content(index, content, json, &at.key(variant.name, &[]), reader)
            }
            Tagging::Internal { .. } => {
                self.read_payload(index, json, &at.sharing(object.claims, &[]), reader)
            }
            Tagging::Adjacent { content: key, .. } => {
                if variant.closed {
                    object.claims.close();
                }
                if content.is_none() && variant.style != Style::Unit {
                    object.claims.note_vacant(key.to_owned().into());
                }
                self.read_content(index, content, json, &at.key(key, &[]), reader)
            }
        };
        if at.claims.is_none() {
            if reader.may_mend() && own_claims.count_free() > 0 {
                object.settle_respellings(self.declared, reader);
            }
            own_claims.settle(members, at, reader);
        }
        value
    }

    /// Reads a payload that stands under a key, where null and no key mean what they do for a field.
    fn read_content(
        &self,
        index: usize,
        content: Option<Json<'_>>,
        object: Json<'_>,
        at: &Place<'_>,
        reader: &mut Reader<'_>,
    ) -> Read<T> {
        let Some(json) = content else {
            let null = Tree::parse("null", reader.options.syntax())
                .map_err(|_| report_missing(object, at, reader))?;
            // Choices are kept by node, and this node is of another tree.
            let choices = std::mem::take(&mut reader.choices);
            let (value, tally) =
                reader.trial(|reader| self.read_payload(index, null.root(), at, reader));
            reader.choices = choices;
            return value
                .ok()
                .filter(|_| tally.faults == 0)
                .ok_or_else(|| report_missing(object, at, reader));
        };
        if matches!(json.value(), Value::Null)
            && !reader.fits(|reader| self.read_payload(index, json, at, reader))
        {
            return Err(report_absent(json, at, reader));
        }
        self.read_payload(index, json, at, reader)
    }

    fn read_payload(
        &self,
        index: usize,
        json: Json<'_>,
        at: &Place<'_>,
        reader: &mut Reader<'_>,
    ) -> Read<T> {
        if self.declared.variants[index].style == Style::Unit {
            read_unit(json, at, reader)?;
        }
        (self.build)(index, json, at, reader)
    }
}

/// An object that holds a tag.
struct TaggedObject<'a> {
    json: Json<'a>,
    members: Members<'a>,
    claims: &'a Claims,
    at: &'a Place<'a>,
}

impl<'a> TaggedObject<'a> {
    /// The variant that the object names, with the value that holds its fields, if one does.
    fn variant(
        &self,
        declared: &Enum<'_>,
        reader: &mut Reader<'_>,
    ) -> Read<(usize, Option<Json<'a>>)> {
        match declared.tagging {
            Tagging::External => self.variant_key(declared, reader),
            Tagging::Internal { tag } => Ok((self.tag(declared, tag, reader)?, None)),
            Tagging::Adjacent { tag, content } => Ok((
                self.tag(declared, tag, reader)?,
                self.take(content, reader)?,
            )),
        }
    }

    fn tag(&self, declared: &Enum<'_>, key: &str, reader: &mut Reader<'_>) -> Read<usize> {
        let at = self.at.key(key, &[]);
        match self.take(key, reader)? {
            Some(tag) => identify(declared, tag, &at, reader),
            None => {
                self.take_payload(declared);
                Err(reader.report(&at, Some(self.json), Code::Missing, || {
                    format!("is required, and {}", one_of(declared))
                }))
            }
        }
    }

    /// Takes the keys of a variant that lacks its tag, so that a flattened `Option` is not `None`.
    fn take_payload(&self, declared: &Enum<'_>) {
        let fields = || declared.variants.iter().flat_map(|variant| variant.fields);
        let is_payload = |key: &str| match declared.tagging {
            Tagging::Adjacent { content, .. } => key == content,
            _ => fields().flat_map(Field::names).any(|name| name == key),
        };
        for (position, member) in self.claims.untaken(self.members.clone()) {
            if is_payload(member.name) {
                self.claims.take(position);
            }
        }
    }

    /// The value under `key`, or failing that under another spelling of it.
    fn take(&self, key: &str, reader: &mut Reader<'_>) -> Read<Option<Json<'a>>> {
        let named = |fits: &dyn Fn(&str) -> bool| -> Vec<(usize, Member<'a>)> {
            self.claims
                .untaken(self.members.clone())
                .filter(|(_, member)| fits(member.name))
                .collect()
        };
        let mut found = named(&|name| name == key);
        if found.is_empty() && reader.may_mend() {
            found = named(&|name| same_name(name, key));
        }
        for (position, _) in &found {
            self.claims.take(*position);
        }
        let [(_, first), repeats @ ..] = &found[..] else {
            return Ok(None);
        };
        if first.name != key {
            reader.mend(
                first.key,
                &self.at.key(key, &[]),
                MendKind::Key,
                quoted(key),
            );
        }
        let certain = repeats
            .iter()
            .all(|(_, repeat)| settle_repeat(*first, *repeat, key, self.at, reader));
        if certain {
            Ok(Some(first.value))
        } else {
            Err(PartialValue::NOTHING)
        }
    }

    /// A key that nobody took and that respells the tag or the content gives it a second time.
    #[cold]
    fn settle_respellings(&self, declared: &Enum<'_>, reader: &mut Reader<'_>) {
        let keys: &[_] = match declared.tagging {
            Tagging::External => &[],
            Tagging::Internal { tag } => &[tag],
            Tagging::Adjacent { tag, content } => &[tag, content],
        };
        for &key in keys {
            let Some(first) = self.members.clone().find(|member| member.name == key) else {
                continue;
            };
            for (position, member) in self.claims.free(self.members.clone()) {
                if same_name(member.name, key) {
                    self.claims.take(position);
                    settle_repeat(first, member, key, self.at, reader);
                }
            }
        }
    }

    /// The one key that names a variant, with its value.
    fn variant_key(
        &self,
        declared: &Enum<'_>,
        reader: &mut Reader<'_>,
    ) -> Read<(usize, Option<Json<'a>>)> {
        let is_shared = self.at.claims.is_some();
        let may_mend = reader.may_mend();
        let members = self.claims.untaken(self.members.clone());
        let named: Vec<_> = members
            .filter(|(_, member)| !is_shared || find(declared, member.name, may_mend).is_some())
            .collect();
        for (position, _) in &named {
            self.claims.take(*position);
        }
        let expected = || format!("must have exactly one key, which {}", one_of(declared));
        match named[..] {
            [(_, member)]
                if !is_all_units(declared)
                    || is_shared
                    || matches!(member.value.value(), Value::Null) =>
            {
                Ok((
                    identify(declared, member.key, self.at, reader)?,
                    Some(member.value),
                ))
            }
            [] if is_shared => Err(reader.report(self.at, Some(self.json), Code::Missing, || {
                format!("needs a key that {}", one_of(declared))
            })),
            _ if is_all_units(declared) => {
                Err(reader.mismatch(self.json, self.at, one_of(declared)))
            }
            _ => Err(reader.refuse(self.json, self.at, Code::TypeMismatch, expected)),
        }
    }
}

/// The variant that a string names.
#[inline]
fn identify(
    declared: &Enum<'_>,
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) -> Read<usize> {
    let Value::Text(text) = json.value() else {
        return Err(reader.mismatch(json, at, one_of(declared)));
    };
    if let Some(index) = find(declared, text, false) {
        return Ok(index);
    }
    if let Some(index) = find(declared, text, reader.may_mend()) {
        reader.mend(
            json,
            at,
            MendKind::Variant,
            quoted(declared.variants[index].name),
        );
        return Ok(index);
    }
    reader.tally.contradicted |= declared.variants.len() == 1 && declared.other.is_none();
    declared
        .other
        .ok_or_else(|| reader.refuse(json, at, Code::EnumViolation, || one_of(declared)))
}

#[inline]
fn find(declared: &Enum<'_>, text: &str, loosely: bool) -> Option<usize> {
    let tagged = &declared.variants[..declared.tagged];
    let exact = tagged
        .iter()
        .position(|variant| variant.name == text || variant.aliases.contains(&text));
    exact.or_else(|| {
        only(tagged, |variant| {
            loosely && variant.names().any(|name| same_name(text, name))
        })
    })
}

fn is_all_units(declared: &Enum<'_>) -> bool {
    declared.variants[..declared.tagged]
        .iter()
        .all(|variant| variant.style == Style::Unit)
}

fn is_encoded(declared: &Enum<'_>, text: &str) -> bool {
    text.starts_with('{') && !is_all_units(declared) && find(declared, text, false).is_none()
}

pub(crate) fn one_of(declared: &Enum<'_>) -> String {
    let mut text = String::with_capacity(64);
    let mut lead = "must be one of ";
    for variant in &declared.variants[..declared.tagged] {
        text.extend([lead, &quoted(variant.name)]);
        lead = ", ";
    }
    text
}
