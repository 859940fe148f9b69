//! Tuples, and the reading of any list whose positions each have their own type.

use std::ops::RangeInclusive;

use super::prelude::*;
use crate::syntax::Items;
use crate::validate::derived::Field;
use crate::validate::probe::Probe;
use crate::validate::reader::A_LIST;
use crate::validate::verify::verify;
use crate::validate::wire::Codec;

/// The items of one list, which are asked for in order.
pub struct Positions<'a, 's> {
    items: Items<'a>,
    fields: &'static [Field],
    at: &'a Place<'a>,
    reader: &'a mut Reader<'s>,
}

impl Positions<'_, '_> {
    pub fn read<T>(&mut self, index: usize, codec: &Codec<T>) -> Read<T> {
        let at = self.at.position(
            index,
            self.fields.get(index).map_or(&[], |field| field.rules),
        );
        if let Some(item) = self.items.next() {
            return (codec.read)(item, &at, self.reader);
        }
        let value = codec.default.ok_or(Remains::NOTHING)?();
        verify((codec.inspect)(&value), &at, self.reader);
        Ok(value)
    }
}

pub(in crate::validate) fn read_positions<T>(
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    lengths: RangeInclusive<usize>,
    fields: &'static [Field],
    build: fn(&mut Positions<'_, '_>) -> Read<T>,
) -> Read<T> {
    match json.value() {
        Value::List(items) if lengths.contains(&items.len()) => build(&mut Positions {
            items,
            fields,
            at,
            reader,
        }),
        // With an item too few or too many, no position can be trusted.
        Value::List(_) => {
            let rule = Rule::Length {
                min: *lengths.start(),
                max: Some(*lengths.end()),
            };
            Err(reader.refuse(json, at, Code::Length, || rule.expectation("item")))
        }
        _ => reader.decode(json, at, A_LIST, &mut |json, reader| {
            read_positions(json, at, reader, lengths.clone(), fields, build)
        }),
    }
}

macro_rules! tuples {
    ($(($($index:tt $ty:ident)+))+) => {$(
        impl<$($ty: Wire),+> Wire for ($($ty,)+) {
            const KIND: Kind = Kind::of(Family::Other);
            type Members = NoMembers;
            const MEMBERS: NoMembers = NoMembers::NONE;

            fn describe(definitions: &mut Definitions) -> Node {
                Shape::Tuple(vec![$(definitions.nested($ty::describe)),+]).into()
            }

            fn read(json: Json<'_>, at: &Place<'_>, reader: &mut Reader<'_>) -> Read<Self> {
                let length = [$($index),+].len();
                read_positions(json, at, reader, length..=length, &[], |positions| {
                    let read = ($(positions.read($index, &Probe::<$ty>::CODEC).ok(),)+);
                    Ok(($(read.$index.ok_or(Remains::NOTHING)?,)+))
                })
            }
        }

        impl<$($ty: Inspect),+> Inspect for ($($ty,)+) {
            fn view(&self) -> View<'_> {
                View::List(Box::new([$(&self.$index as &dyn Inspect),+].into_iter()))
            }
        }
    )+};
}

tuples! {
    (0 A)
    (0 A 1 B)
    (0 A 1 B 2 C)
    (0 A 1 B 2 C 3 D)
    (0 A 1 B 2 C 3 D 4 E)
    (0 A 1 B 2 C 3 D 4 E 5 F)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K 11 L)
}
