//! Maps. A key that stands twice with different values is a fault, where serde keeps the last.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};

use super::prelude::*;
use crate::json::syntax::{Member, Members};
use crate::validate::reader::AN_OBJECT;

macro_rules! map {
    ([$($generics:tt)*] $ty:ty, $key:ty, $value:ty) => {
        impl<$($generics)*> ReadValue for $ty {
            const KIND: Kind = Kind::map(<$key>::KIND, &<$value>::KIND);
            type Members = <$value as ReadValue>::Members;
            const MEMBERS: Self::Members = <$value>::MEMBERS;

            fn describe(definitions: &mut Definitions) -> Form {
                Form::Map(Box::new(<$key>::describe(definitions)), Box::new(<$value>::describe(definitions)))
            }

            fn read(json: Json<'_>, at: &Place<'_>, reader: &mut Reader<'_>) -> Read<Self> {
                read_map(json, at, reader, |map: &mut Self, key, value| map.insert(key, value).is_none())
            }
        }

        impl<$($generics)*> Inspect for $ty {
            fn view(&self) -> View<'_> {
                View::map(self.iter())
            }
        }
    };
}

map!([K: ReadValue + Ord, V: ReadValue] BTreeMap<K, V>, K, V);
map!([K: ReadValue + Hash + Eq, V: ReadValue, S: BuildHasher + Default + 'static] HashMap<K, V, S>, K, V);
#[cfg(feature = "indexmap")]
map!([K: ReadValue + Hash + Eq, V: ReadValue, S: BuildHasher + Default + 'static] indexmap::IndexMap<K, V, S>, K, V);
map!([] serde_json::Map<String, serde_json::Value>, String, serde_json::Value);

/// The entries as they were read, good and bad.
struct Entries<K, V>(Vec<(Read<K>, Read<V>)>);

impl<K: Inspect, V: Inspect> Inspect for Entries<K, V> {
    fn view(&self) -> View<'_> {
        View::map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

/// `insert` tells whether the key was new.
fn read_map<K: ReadValue, V: ReadValue, M: Default>(
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    insert: fn(&mut M, K, V) -> bool,
) -> Read<M> {
    let Value::Object(members) = json.value() else {
        return reader.decode(json, at, AN_OBJECT, &mut |json, reader| {
            read_map(json, at, reader, insert)
        });
    };
    let members = distinct(members, at, reader);
    let read = |&(member, contested): &(Member<'_>, bool)| {
        let key = K::read(member.key, &at.map_key(member.name), reader);
        let value = if contested {
            Err(PartialValue::NOTHING)
        } else {
            V::read(member.value, &at.map_value(member.name), reader)
        };
        (key, value)
    };
    let entries = Entries(members.iter().map(read).collect());
    rules::apply(&entries, Some(json), at, reader);
    if entries
        .0
        .iter()
        .any(|(key, value)| key.is_err() || value.is_err())
    {
        return Err(PartialValue::of(entries));
    }

    let mut map = M::default();
    let mut collided = None;
    for ((key, value), (member, _)) in entries.0.into_iter().zip(members) {
        // Two spellings can be one key, as with two letter cases of a variant.
        if !insert(&mut map, key?, value?) {
            collided = Some(report_duplicate(member, at, reader));
        }
    }
    collided.map_or(Ok(map), Err)
}

/// The members that are this map's to read, each once, and whether its value is contested.
pub(crate) fn distinct<'a>(
    members: Members<'a>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) -> Vec<(Member<'a>, bool)> {
    let own: Vec<_> = match at.claims {
        Some(claims) => claims
            .untaken(members)
            .inspect(|(position, _)| claims.copy(*position))
            .map(|(_, member)| member)
            .collect(),
        None => members.collect(),
    };
    let mut positions = HashMap::with_capacity(own.len());
    let mut distinct: Vec<(Member<'a>, bool)> = Vec::with_capacity(own.len());
    for member in own {
        match positions.entry(member.name) {
            Entry::Vacant(entry) => {
                entry.insert(distinct.len());
                distinct.push((member, false));
            }
            Entry::Occupied(entry) => {
                let (first, contested) = &mut distinct[*entry.get()];
                if !*contested && !first.value.same_as(member.value) {
                    *contested = true;
                    report_duplicate(member, at, reader);
                }
            }
        }
    }
    distinct
}

pub(crate) fn report_duplicate(
    member: Member<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) -> PartialValue {
    reader.refuse(
        member.value,
        &at.map_key(member.name),
        Code::DuplicateKey,
        || "must be given only once",
    )
}
