//! Reads a struct's named fields, each on its own, so that a bad one hides none of the others.

use super::keys::{only, settle_repeat};
use crate::document::spelling::same_name;
use crate::issue::{Code, MendKind, quoted};
use crate::json::syntax::{Entry, Json, Member, Members, Value};
use crate::schema::record::Record;
use crate::validate::check;
use crate::validate::claims::Claims;
use crate::validate::place::Place;
use crate::validate::reader::{AN_OBJECT, Reader};
use crate::validate::verify::verify;
use crate::validate::view::{Inspect, PartialValue, Read};
use crate::validate::wire::{Codec, FieldReader};

/// The fields of one object, matched to its keys.
pub struct Fields<'a, 's, 'r> {
    record: &'r Record<'r>,
    json: Json<'a>,
    members: Members<'a>,
    slots: &'a mut [Slot<'a>],
    /// `None` for as long as every key is a field's exact name, which needs no bookkeeping.
    claims: Option<&'a Claims>,
    loosely_matched: bool,
    at: &'a Place<'a>,
    reader: &'a mut Reader<'s>,
}

#[derive(Clone, Copy)]
pub(crate) enum Slot<'a> {
    Empty,
    Filled(Entry<'a>),
    /// The key stands twice with different values.
    Contested,
}

/// Reads an object with `N` fields, which `build` asks for one by one.
// Inlined, it compares keys with constants. A debug build keeps its stack frames small instead.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn read_named<T: Inspect, const N: usize>(
    record: &'static Record<'static>,
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    build: fn(&mut Fields<'_, '_, 'static>) -> Read<T>,
) -> Read<T> {
    let Value::Object(members) = json.value() else {
        let again = &mut |json: Json<'_>, reader: &mut Reader<'_>| {
            read_named::<T, N>(record, json, at, reader, build)
        };
        return reader.decode(json, at, AN_OBJECT, again);
    };
    let (mut slots, mut claims) = ([Slot::Empty; N], None);
    let mut fields = Fields::open(record, json, members, &mut slots, &mut claims, at, reader);
    // With nothing left to do afterwards, the value is built in place and not copied.
    if fields.claims.is_none() && !record.has_conditions {
        return build(&mut fields);
    }
    let value = build(&mut fields);
    fields.close();
    if record.has_conditions {
        check::run_all_on(&value, json, at, reader);
    }
    value
}

/// Fills the slots, unless some key is unknown, repeated or an alias.
#[cfg_attr(not(debug_assertions), inline(always))]
fn fill_plainly<'a>(record: &Record<'_>, mut members: Members<'a>, slots: &mut [Slot<'a>]) -> bool {
    // Models nearly always answer in the schema's order.
    for (slot, field) in slots.iter_mut().zip(record.fields) {
        if let Some(entry) = members.next_if_named(field.wire) {
            *slot = Slot::Filled(entry);
        }
    }
    members.is_empty() || fill_in_any_order(record, members, slots)
}

fn fill_in_any_order<'a>(
    record: &Record<'_>,
    members: Members<'a>,
    slots: &mut [Slot<'a>],
) -> bool {
    for member in members {
        let mut fields = record.fields.iter().zip(&mut *slots);
        match fields.find(|(field, _)| field.wire == member.name) {
            Some((_, slot @ Slot::Empty)) => *slot = Slot::Filled(member.into()),
            _ => return false,
        }
    }
    true
}

fn named(record: &Record<'_>, key: &str) -> Option<usize> {
    record
        .fields
        .iter()
        .position(|field| field.names().any(|name| name == key))
}

impl Fields<'_, '_, 'static> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn read<T>(&mut self, index: usize, codec: &Codec<T>) -> Read<T> {
        let field = &self.record.fields[index];
        match self.slots[index] {
            Slot::Filled(entry) if self.loosely_matched && !entry.value().is_null() => {
                let at = self.at.field(field.wire, field.rules);
                (codec.read)(entry.value(), &at, self.reader)
            }
            _ => self.read_with_care(index, &self.at.field(field.wire, field.rules), codec),
        }
    }
}

impl<'a, 's, 'r> Fields<'a, 's, 'r> {
    /// Matches the keys to `slots`, one for each field. `own_claims` is only room, and comes empty.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn open(
        record: &'r Record<'r>,
        json: Json<'a>,
        members: Members<'a>,
        slots: &'a mut [Slot<'a>],
        own_claims: &'a mut Option<Claims>,
        at: &'a Place<'a>,
        reader: &'a mut Reader<'s>,
    ) -> Self {
        let is_plain = at.claims.is_none()
            && !record.has_flatten
            && fill_plainly(record, members.clone(), slots);
        let claims = match at.claims {
            None if !is_plain => Some(&*own_claims.insert(Claims::new(&members))),
            shared => shared,
        };
        let fields = Self {
            record,
            json,
            members,
            slots,
            claims,
            loosely_matched: is_plain,
            at,
            reader,
        };
        match claims {
            Some(claims) => fields.matched_exactly(claims),
            None => fields,
        }
    }

    /// Deals with the keys that no field has asked for.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn close(&mut self) {
        if let Some(claims) = self.claims {
            self.match_loosely();
            if self.at.claims.is_none() {
                claims.settle(self.members.clone(), self.at, self.reader);
            }
        }
    }

    pub(crate) fn ignore_strays(&self) {
        self.claims
            .inspect(|claims| claims.ignores_strays.set(true));
    }

    /// `at` is the field's place.
    #[inline(never)]
    pub(crate) fn read_with_care<T>(
        &mut self,
        index: usize,
        at: &Place<'_>,
        field_reader: &impl FieldReader<T>,
    ) -> Read<T> {
        if !self.loosely_matched {
            self.match_loosely();
        }
        match self.slots[index] {
            Slot::Filled(entry) if entry.value().is_null() => {
                self.read_null(entry.member(), at, field_reader)
            }
            Slot::Filled(entry) => field_reader.read(entry.value(), at, self.reader),
            Slot::Empty => self.read_missing(at, field_reader),
            Slot::Contested => Err(PartialValue::NOTHING),
        }
    }

    /// Works out a `computed` field from the `fields` that its formula names. What the reply gives for
    /// it is passed over, so that a finished record can be read again.
    pub fn compute<T>(
        &mut self,
        index: usize,
        field_reader: &impl FieldReader<T>,
        fields: &[&dyn Inspect],
    ) -> Read<T> {
        if !self.loosely_matched {
            self.match_loosely();
        }
        let given = match self.slots[index] {
            Slot::Filled(entry) => Some(entry.member()),
            Slot::Empty | Slot::Contested => None,
        };
        let record = check::Unfinished {
            record: self.record,
            fields,
            json: self.json,
            at: self.at,
        };
        record.compute(index, given, field_reader, self.reader)
    }

    /// These are read first, so that no key they know is taken by a loose match.
    pub fn read_flattened<T>(
        &mut self,
        index: usize,
        field_reader: &impl FieldReader<T>,
    ) -> Read<T> {
        let claims = self.claims.ok_or(PartialValue::NOTHING)?;
        claims.begin_flattening();
        let at = self.at.sharing(claims, self.record.fields[index].rules);
        field_reader.read(self.json, &at, self.reader)
    }

    fn read_null<T>(
        &mut self,
        member: Member<'_>,
        at: &Place<'_>,
        field_reader: &impl FieldReader<T>,
    ) -> Read<T> {
        if self
            .reader
            .fits(|reader| field_reader.read(member.value, at, reader))
        {
            return field_reader.read(member.value, at, self.reader);
        }
        match field_reader.default() {
            Some(_) if !self.reader.may_mend() => field_reader.read(member.value, at, self.reader),
            Some(value) if passes_rules(field_reader.inspect(&value), at, self.reader) => {
                self.reader.default_member(member, at);
                Ok(value)
            }
            _ => Err(report_absent(member.value, at, self.reader)),
        }
    }

    fn read_missing<T>(&mut self, at: &Place<'_>, field_reader: &impl FieldReader<T>) -> Read<T> {
        let value = match field_reader.default() {
            Some(value) => {
                verify(field_reader.inspect(&value), at, self.reader);
                value
            }
            None => match field_reader.missing() {
                Some(value) => value,
                None => return Err(report_missing(self.json, at, self.reader)),
            },
        };
        if let Some(claims) = self.claims {
            claims.note_vacant(at.name());
        }
        Ok(value)
    }

    #[cold]
    fn matched_exactly(mut self, claims: &Claims) -> Self {
        if self.record.closed {
            claims.close();
        }
        self.slots.fill(Slot::Empty);
        for (position, member) in claims.untaken(self.members.clone()) {
            if let Some(index) = named(self.record, member.name) {
                claims.take(position);
                let wire = self.record.fields[index].wire;
                if member.name != wire {
                    self.reader.respell(member.key, quoted(wire));
                }
                self.fill(index, member);
            }
        }
        self
    }

    /// Matches the keys that are left across letter case and separators, once.
    #[cold]
    fn match_loosely(&mut self) {
        let is_due = !std::mem::replace(&mut self.loosely_matched, true) && self.reader.may_mend();
        let Some(claims) = self.claims.filter(|_| is_due) else {
            return;
        };
        for (position, member) in claims.free(self.members.clone()) {
            let fields = self.record.fields;
            let Some(index) = only(fields, |field| {
                field.names().any(|name| same_name(member.name, name))
            }) else {
                continue;
            };
            claims.take(position);
            if matches!(self.slots[index], Slot::Empty) {
                let wire = fields[index].wire;
                self.reader.mend(
                    member.key,
                    &self.at.key(wire, &[]),
                    MendKind::Key,
                    quoted(wire),
                );
            }
            self.fill(index, member);
        }
    }

    fn fill(&mut self, index: usize, member: Member<'a>) {
        match self.slots[index] {
            Slot::Empty => self.slots[index] = Slot::Filled(member.into()),
            Slot::Filled(first) => {
                if !settle_repeat(
                    first.member(),
                    member,
                    self.record.fields[index].wire,
                    self.at,
                    self.reader,
                ) {
                    self.slots[index] = Slot::Contested;
                }
            }
            Slot::Contested => {}
        }
    }
}

fn passes_rules(value: &dyn Inspect, at: &Place<'_>, reader: &mut Reader<'_>) -> bool {
    let mark = reader.mark();
    verify(value, at, reader);
    let passes = reader.tally.faults == mark.tally.faults;
    reader.rewind(&mark);
    passes
}

pub(super) fn report_missing(
    object: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) -> PartialValue {
    reader.report(at, Some(object), Code::Missing, || "is required")
}

pub(super) fn report_absent(
    null: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) -> PartialValue {
    reader.refuse(
        null,
        at,
        Code::Absent,
        || "is required, but the source does not give it",
    )
}
