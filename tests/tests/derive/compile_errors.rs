#[test]
fn mistakes_are_refused_at_their_token() {
    trybuild::TestCases::new().compile_fail("ui/*.rs");
}
