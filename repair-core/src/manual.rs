//! The manual. Start with the [`tutorial`], which needs no key, and then see the [`recipes`].
//!
//! | To | Read |
//! | --- | --- |
//! | Declare a type | [`attributes`], [`types`], [`runtime_schemas`] |
//! | Know what is accepted | [`reading`], [`spellings`], [`grounding`], [the repair loop](self::loop) |
//! | Run it | [`providers`], [`pipelines`], [`files`], [`pdf_and_ocr`], [`office_and_mail`], [`long_documents`], [the `command`](self::command) |
//! | Keep your own client or agent | [`other_stacks`] |
//! | Deal with what fails | [`dead_letters`], [`review`], [`review_page`], [`patterns`] |
//! | Measure and improve | [`evaluation`], [`learning`] |
//! | Look a word up | [`glossary`] |

// Only rustdoc sees these modules. `tests/behaviour` includes this file too, and runs the pages'
// blocks as doctests, since it has the crates that they use.
macro_rules! pages {
    ($($(#[$only:meta])? $name:ident $file:literal)+) => {$(
        $(#[$only])?
        #[cfg_attr(doctest, doc = include_str!(concat!("../../docs/", $file)))]
        #[cfg_attr(not(doctest), doc = repair_derive::manual_page!($file))]
        pub mod $name {}
    )+};
}

// A page's module has its file's name, with `_` for `-`.
pages! {
    architecture "architecture.md"
    attributes "attributes.md"
    batches "batches.md"
    command "command.md"
    dead_letters "dead-letters.md"
    evaluation "evaluation.md"
    files "files.md"
    office_and_mail "office-and-mail.md"
    glossary "glossary.md"
    grounding "grounding.md"
    learning "learning.md"
    long_documents "long-documents.md"
    r#loop "loop.md"
    measurements "measurements.md"
    other_stacks "other-stacks.md"
    patterns "patterns.md"
    pdf_and_ocr "pdf-and-ocr.md"
    pipelines "pipelines.md"
    providers "providers.md"
    reading "reading.md"
    recipes "recipes.md"
    review "review.md"
    review_page "review-page.md"
    rows "rows.md"
    runs "runs.md"
    runtime_schemas "runtime-schemas.md"
    spellings "spellings.md"
    // Its blocks are one program, which `examples/tests/manual` runs.
    #[cfg(not(doctest))]
    tables "tables.md"
    tutorial "tutorial.md"
    types "types.md"
    workers "workers.md"
}
