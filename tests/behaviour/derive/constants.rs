use std::ops::{Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};

use repair_core::{Extractable, Schema};

use crate::derive::{NONE, faults};

#[test]
fn a_constant_can_be_the_whole_range() {
    const STARS: RangeInclusive<u8> = 1..=5;
    const SHARE: Range<f64> = 0.0..1.0;
    const YEAR: RangeFrom<i32> = 1900..;
    const SHORT: RangeTo<usize> = ..3;
    const FEW: RangeToInclusive<usize> = ..=1;
    const PIN: usize = 4;

    #[derive(Extractable)]
    struct Review(
        #[extract(range = STARS, example = 5)] u8,
        #[extract(range = SHARE)] f64,
        #[extract(range = YEAR)] u16,
        #[extract(length = SHORT)] String,
        #[extract(length = FEW)] Vec<u8>,
        #[extract(length = PIN)] String,
    );
    assert_eq!(faults::<Review>(r#"[5, 0, 1900, "ab", [1], "1234"]"#), NONE);
    assert_eq!(
        faults::<Review>(r#"[6, 1, 1899, "abc", [1, 2], "123"]"#),
        [
            "0 out_of_range",
            "1 out_of_range",
            "2 out_of_range",
            "3 length",
            "4 length",
            "5 length"
        ]
    );
}

#[test]
fn the_full_range_is_no_rule() {
    #[derive(Extractable)]
    struct Count(#[extract(range = ..)] u8);
    assert_eq!(faults::<Count>("255"), NONE);
    assert!(!Schema::of::<Count>().prompt().contains(".."));
}
