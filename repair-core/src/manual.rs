//! The manual. Start with the [`tutorial`], which needs no key.
//!
//! | To | Read |
//! | --- | --- |
//! | Declare rules | [`rules`], [`runtime_schemas`] |
//! | Turn a folder of files into a table | [the `command`](self::command), [`files`], [`tables`] |
//! | Review | [`review`], [`review_page`] |
//! | Train, and hold an error rate | [`evaluation`] |
//! | Run in production | [`production`], [`providers`], [`runs`], [`batches`], [`workers`], [`dead_letters`] |
//! | Look something up | [`attributes`], [`outcomes`], [`measurements`] |
//! | Know why | [`design`], [`architecture`] |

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
    design "design.md"
    evaluation "evaluation.md"
    files "files.md"
    measurements "measurements.md"
    outcomes "outcomes.md"
    production "production.md"
    providers "providers.md"
    review "review.md"
    review_page "review-page.md"
    rules "rules.md"
    runs "runs.md"
    runtime_schemas "runtime-schemas.md"
    tables "tables.md"
    // Its blocks are one program, which `examples/tests/manual` runs.
    #[cfg(not(doctest))]
    tutorial "tutorial.md"
    workers "workers.md"
}
