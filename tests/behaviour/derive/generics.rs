use repair_core::{Extractable, Schema};

use crate::derive::{NONE, complaint, faults};

#[test]
fn rules_and_checks_can_name_parameters() {
    #[derive(Extractable)]
    #[extract(check(len(items) <= N * 2))]
    struct Page<T, const N: usize> {
        #[extract(length = ..=N, regex = "^a")]
        code: String,
        #[extract(range = ..=Self::LAST)]
        number: u8,
        items: Vec<T>,
    }
    impl<T, const N: usize> Page<T, N> {
        const LAST: usize = N + 1;
    }
    let reply = r#"{"code": "ab", "number": 3, "items": [1, 2, 3]}"#;
    assert_eq!(faults::<Page<u8, 2>>(reply), NONE);
    assert_eq!(
        faults::<Page<u8, 1>>(reply),
        ["code length", "number out_of_range", "items cross_field"]
    );
}

#[test]
fn each_instance_of_an_enum_has_its_own_rules() {
    #[derive(Extractable)]
    enum Score<const MOST: u8> {
        Stars(#[extract(range = 1..=MOST)] u8),
    }
    assert_eq!(
        complaint::<Score<5>>(r#"{"Stars": 7}"#),
        "must be from 1 to 5"
    );
    assert_eq!(faults::<Score<9>>(r#"{"Stars": 7}"#), NONE);
    assert_ne!(
        Schema::of::<Score<5>>().prompt(),
        Schema::of::<Score<9>>().prompt()
    );
}

#[test]
fn only_the_associated_types_need_be_extractable() {
    trait Backend {
        type Id;
        type Tag;
    }
    struct Disk;
    impl Backend for Disk {
        type Id = u8;
        type Tag = String;
    }
    #[derive(Extractable)]
    struct Node<B: Backend> {
        parent: Option<B::Id>,
        tags: Vec<(<B as Backend>::Tag, [B::Id; 1])>,
        children: Vec<Self>,
    }
    assert_eq!(
        faults::<Node<Disk>>(r#"{"parent": 300, "tags": [[1, [1]]], "children": []}"#),
        ["parent out_of_range", "tags.0.0 type_mismatch"]
    );
}
