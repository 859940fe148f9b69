//! The derive's output must compile, without a warning, whatever names are in scope.

#![deny(warnings, clippy::pedantic, clippy::nursery, unused_qualifications)]

use repair_core::Extractable as _;

mod hostile {
    #![no_implicit_prelude]
    #![allow(
        dead_code,
        non_camel_case_types,
        reason = "these only shadow the usual names"
    )]

    use ::repair_core as renamed;

    struct Ok;
    struct Err;
    struct Some;
    struct None;
    struct Option;
    struct Result;
    struct Default;
    struct usize;
    struct u64;
    mod core {}
    mod repair_core {}

    const MOST: u8 = 9;

    const fn accept(_: &[u8]) -> ::core::result::Result<(), &'static str> {
        ::core::result::Result::Err("never")
    }

    #[derive(renamed::Extractable, renamed::ToSchemars)]
    #[extract(crate = renamed, check(json == sum(reader)), check(at < Self::END))]
    pub struct Record<T> {
        #[extract(range = 1..=MOST, example = 3)]
        pub json: u8,
        #[serde(default)]
        #[extract(length = ..4, validate = accept)]
        pub reader: ::std::vec::Vec<u8>,
        pub at: u8,
        #[serde(skip)]
        pub r#type: T,
    }

    impl<T> Record<T> {
        const END: u8 = 5;
    }

    #[derive(renamed::Extractable)]
    #[extract(crate = "renamed")]
    pub enum Choice {
        Ok,
        Err(#[extract(regex = "a")] ::std::string::String),
        Record { r#fn: u8 },
    }
}

macro_rules! declare {
    ($name:ident, $field:ident: $ty:ty, $range:expr, $check:expr) => {
        #[derive(repair_core::Extractable)]
        #[extract(check($check))]
        struct $name {
            #[extract(range = $range)]
            $field: $ty,
        }
    };
}

declare!(Declared, size: Option<u8>, 1..=3, size != 2);

#[test]
fn shadowed_names_and_a_renamed_crate_change_nothing() {
    let found =
        crate::derive::faults::<hostile::Record<()>>(r#"{"json": 10, "reader": [1], "at": 5}"#);
    assert_eq!(
        found,
        [
            "json out_of_range",
            "reader custom",
            "json cross_field",
            "at cross_field"
        ]
    );
    assert!(matches!(
        hostile::Choice::from_reply(r#"{"Record": {"fn": 1}}"#)
            .unwrap()
            .value,
        hostile::Choice::Record { r#fn: 1 }
    ));
}

#[test]
fn a_type_can_be_declared_by_a_macro() {
    assert_eq!(
        crate::derive::faults::<Vec<Declared>>(r#"[{"size": 4}, {"size": 2}]"#),
        ["0.size out_of_range", "1.size cross_field"]
    );
}

#[test]
fn a_lint_can_be_forbidden_and_a_field_deprecated() {
    #[forbid(deprecated)]
    mod current {
        #[derive(repair_core::Extractable)]
        pub struct Size(pub u8);
    }
    #[derive(repair_core::Extractable)]
    struct Old {
        #[deprecated]
        size: current::Size,
    }
    assert_eq!(crate::derive::faults::<Old>("{}"), ["size missing"]);
}
