//! Tuples.

use super::prelude::*;
use crate::validate::derived::read_positions;
use crate::validate::probe::Probe;

macro_rules! tuples {
    ($(($($index:tt $ty:ident)+))+) => {$(
        impl<$($ty: ReadValue),+> ReadValue for ($($ty,)+) {
            const KIND: Kind = Kind::of(Family::Other);
            type Members = NoMembers;
            const MEMBERS: NoMembers = NoMembers::NONE;

            fn describe(definitions: &mut Definitions) -> Form {
                Form::Tuple(vec![$($ty::describe(definitions)),+])
            }

            fn read(json: Json<'_>, at: &Place<'_>, reader: &mut Reader<'_>) -> Read<Self> {
                let length = [$($index),+].len();
                read_positions(json, at, reader, length..=length, &[], |positions| {
                    let read = ($(positions.read($index, &Probe::<$ty>::CODEC).ok(),)+);
                    Ok(($(read.$index.ok_or(PartialValue::NOTHING)?,)+))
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
