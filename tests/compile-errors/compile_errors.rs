//! Each case is built with `cargo check`, and its errors must match the `.stderr` file beside it.

#[test]
fn mistakes_are_refused_at_their_token() {
    trybuild::TestCases::new().compile_fail("cases/*.rs");
}
