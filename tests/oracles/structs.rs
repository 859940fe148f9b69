//! Structs of every style, generic and recursive.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use crate::oracle::{oracles, wire};

wire! {
    struct Point { x: i8, y: Option<u8> }
    struct Metres(f64);
    struct Pair(u8, String);
    struct Unit;
    struct Page<T> { items: Vec<T>, next: Option<u32> }
    struct Tree { name: String, kids: Vec<Tree> }
}

#[test]
fn every_style() {
    wire! {
        struct Empty {}
        struct Nothing();
        struct All { point: Point, metres: Metres, pair: Pair, unit: Unit, empty: Empty, nothing: Nothing }
    }
    oracles::<All>(
        r#"[{"point": {"x": 1, "y": 2}, "metres": 0.5, "pair": [1, "a"], "unit": null,
            "empty": {}, "nothing": []}]"#,
    )
    .agree();
    oracles::<Metres>("[1.5]").agree();
    oracles::<Pair>(r#"[[1, "a"]]"#).agree();
    oracles::<Unit>("[null]").agree();
}

#[test]
fn a_newtype_of_an_option_is_required() {
    wire! {
        struct Maybe(Option<u8>);
        struct Holder { first: u8, maybe: Maybe }
    }
    oracles::<Holder>(r#"[{"first": 1, "maybe": 1}, {"first": 1, "maybe": null}]"#).agree();
}

#[test]
fn generics() {
    wire! {
        struct Two { numbers: Page<u8>, points: Page<Point>, again: Option<Page<u8>> }
        struct Fixed<T, const N: usize> where T: PartialEq { first: T, #[serde(skip)] of: PhantomData<[T; N]> }
    }
    oracles::<Two>(
        r#"[{"numbers": {"items": [1]}, "points": {"items": [{"x": 1}], "next": 2},
            "again": {"items": []}}]"#,
    )
    .agree();
    oracles::<Fixed<bool, 2>>(r#"[{"first": true}]"#).agree();
}

#[test]
fn recursion() {
    wire! {
        struct Ping { pong: Option<Box<Pong>>, size: u8 }
        struct Pong { pings: BTreeMap<String, Ping> }
        struct Nest(Vec<Nest>);
    }
    let tree = r#"{"name": "a", "kids": [{"name": "b", "kids": [{"name": "c", "kids": []}]}]}"#;
    oracles::<Tree>(&format!("[{tree}]")).agree();
    oracles::<Vec<Tree>>(&format!("[[{tree}]]")).agree();
    oracles::<Option<Tree>>(&format!("[{tree}, null]")).agree();
    oracles::<Ping>(r#"[{"size": 1, "pong": {"pings": {"a": {"size": 2}}}}]"#).agree();
    oracles::<Nest>("[[[], [[]]]]").agree();
}

#[test]
fn two_types_of_one_name() {
    mod other {
        crate::oracle::wire! { pub struct Point { pub label: String } }
    }
    oracles::<(Point, other::Point, Point, other::Point)>(
        r#"[[{"x": 1}, {"label": "a"}, {"x": 2}, {"label": "b"}]]"#,
    )
    .agree();
}
