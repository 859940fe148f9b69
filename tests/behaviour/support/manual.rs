//! Makes each Rust block of the README and the docs a doctest.

macro_rules! pages {
    ($($name:ident $file:literal)+) => {$(
        #[doc = include_str!(concat!("../../../", $file))]
        mod $name {}
    )+};
}

pages! {
    readme "README.md"
    attributes "docs/attributes.md"
    dead_letters "docs/dead-letters.md"
    files "docs/files.md"
    evaluation "docs/evaluation.md"
    grounding "docs/grounding.md"
    learning "docs/learning.md"
    long_documents "docs/long-documents.md"
    other_stacks "docs/other-stacks.md"
    patterns "docs/patterns.md"
    pipelines "docs/pipelines.md"
    providers "docs/providers.md"
    reading "docs/reading.md"
    repair_loop "docs/loop.md"
    review_page "docs/review-page.md"
    review "docs/review.md"
    runtime_schemas "docs/runtime-schemas.md"
    types "docs/types.md"
}
