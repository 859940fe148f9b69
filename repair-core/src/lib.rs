//! Records you can trust out of language models.
//!
//! [`#[derive(Extractable)]`](derive@Extractable) turns a type's rules into the prompt, a validator
//! that reports every fault in one pass, and the feedback for a bounded repair loop.
//!
//! ```
//! use repair_core::Extractable;
//!
//! #[derive(Debug, Extractable)]
//! #[extract(check(total == sum(amounts)))]
//! struct Bill {
//!     #[extract(length = 1.., each(positive))]
//!     amounts: Vec<f64>,
//!     total: f64,
//! }
//!
//! // What has exactly one reading is mended, and recorded.
//! let parsed = Bill::from_reply(r#"Sure: {"amounts": [0.1, 0.2], "total": "$0.30",}"#).unwrap();
//! assert_eq!(parsed.value.total, 0.3);
//!
//! let issues = Bill::from_reply(r#"{"amounts": [1000, 240], "total": 1420}"#).unwrap_err();
//! assert!(issues.feedback().contains("amounts sums to 1240.00 but total is 1420.00"));
//! ```
//!
//! **Start with the [tutorial](manual::tutorial)**, which goes from a struct to a trained pipeline
//! and needs no key. The [`manual`] has a page for each job.
//!
//! | To | Use | Read |
//! | --- | --- | --- |
//! | Declare a record and its rules | [`#[derive(Extractable)]`](derive@Extractable) | [Rules](manual::rules), [attributes](manual::attributes) |
//! | Ask a model, and repair its reply | [`Extractor`], with a model from [`provider`] | [Production](manual::production), [providers](manual::providers) |
//! | Do the same with your own client and no async runtime | [`Repair`] | [Design](manual::design) |
//! | Get every item of a long list | [`Extractor::extract_all`] | [Rules](manual::rules) |
//! | Read a reply that you already have | [`Extractable::from_reply`] | [Outcomes](manual::outcomes) |
//! | Get the prompt text or the JSON Schema | [`Schema::of`] | |
//! | Take the schema at run time, with no Rust type | [`Schema::from_json_schema`] | [JSON Schemas](manual::runtime_schemas) |
//! | Get a strict schema for another client, or validate an agent's tool calls | [`Schema::strict`], [`Tool`] | |
//! | Keep what could not be repaired, and try it again | [`dead_letter`], [`replay`] | [Dead letters](manual::dead_letters) |
//! | Make a job safe to kill and to run again | [`run`] | [Unattended runs](manual::runs) |
//! | Have people decide on it, and keep their records as labels | [`review`] | [Review](manual::review) |
//! | Train on those labels, and hold an error rate | [`evaluate`], [`Gate`] | [Training](manual::evaluation) |
//! | See what keeps going wrong | [`patterns`] | |
//!
//! # Features
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `extractor` (default) | `Extractor`, the `Model` and `Store` traits, the JSONL store, evaluation and review, on tokio |
//! | `http` (default) | Clients for Anthropic, OpenAI and compatible servers, Azure, Gemini, Bedrock, Vertex AI, Ollama and OpenRouter; batch APIs |
//! | `pdf` | `Document::open`, which reads a PDF's text layer, a text file or an image |
//! | `files` | The same for scans, by OCR, and for Office files and mail |
//! | `markup` (default) | Grounding looks through HTML, Markdown and terminal colours |
//! | `scale_words` (default) | Grounding knows `3,5 Mio.`, `42 lakh` and `12万`, from CLDR |
//! | `chrono`, `jiff`, `time`, `rust_decimal`, `uuid`, `url`, `indexmap` | Their types as fields |
//! | `schemars` | `FromSchemars` reads a type that has only `JsonSchema`, and `ToSchemars` gives ours one |
//! | `postgres`, `amqp`, `kafka`, `sqs` | Dead letter stores |
//! | `prices` | Known models' prices in an evaluation's report |
//! | `miette` | Replies drawn with each bad value underlined |
//!
#![cfg_attr(
    not(feature = "extractor"),
    doc = "[`Extractor`]: #features
[`Extractor::extract_all`]: #features
[`Gate`]: #features
[`dead_letter`]: #features
[`evaluate`]: #features
[`provider`]: #features
[`replay`]: #features
[`review`]: #features
[`run`]: #features"
)]
#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(missing_docs)]

// Each module imports only from those above it.
mod issue;

mod message;

mod json;

#[cfg(feature = "pdf")]
mod open;

mod document;

mod grounding;

#[allow(missing_docs, reason = "most of it is public only to the derive")]
mod schema;

#[allow(missing_docs, reason = "most of it is public only to the derive")]
mod validate;

mod dynamic;

mod prompt;

#[cfg_attr(
    not(feature = "extractor"),
    allow(
        dead_code,
        unused_imports,
        reason = "the driver uses more of the loop than `Repair` does"
    )
)]
mod repair;

#[cfg(feature = "extractor")]
mod storage;

#[cfg(feature = "extractor")]
mod journal;

#[cfg(feature = "extractor")]
mod learn;

#[cfg(feature = "extractor")]
pub mod provider;

#[cfg(feature = "extractor")]
pub mod dead_letter;

pub mod patterns;

#[cfg(feature = "extractor")]
mod driver;

#[cfg(feature = "extractor")]
mod chunked;

#[cfg(feature = "extractor")]
mod extractor;

#[cfg(feature = "extractor")]
pub mod run;

#[cfg(any(feature = "amqp", feature = "postgres"))]
pub mod worker;

#[cfg(feature = "extractor")]
pub mod replay;

#[cfg(feature = "extractor")]
pub mod evaluate;

#[cfg(feature = "http")]
pub mod batches;

#[cfg(feature = "extractor")]
pub mod review;

#[cfg(all(doc, not(doctest)))]
pub mod manual;

#[cfg(feature = "extractor")]
pub use chunked::{Completeness, ListEvent, Listed, Listing};
pub use document::spelling::DateOrder;
#[cfg(feature = "extractor")]
pub use driver::{Breaker, BreakerState, Element, Error, ErrorKind, Event, Progress, Snapshot};
#[cfg(feature = "schemars")]
pub use dynamic::FromSchemars;
pub use dynamic::SchemaError;
#[cfg(feature = "extractor")]
pub use extractor::Extractor;
#[cfg(feature = "miette")]
pub use issue::ReplyDiagnostic;
pub use issue::{
    Candidate, Class, Code, Confidence, Evidence, Issue, Issues, Mend, MendKind, PageBox, Path,
    Replacement, Score, Segment,
};
#[cfg(feature = "extractor")]
pub use learn::confidence::Gate;
pub use message::{Document, Locale, Markup, Mode, Part, Reply, Stop, Token, Turn, Usage};
pub use message::{DocumentPage, Original, SourceFile, Unread, Word};
#[cfg(feature = "pdf")]
pub use open::{OpenError, OpenErrorKind, OpenOptions, Pictures};
pub use prompt::dialect::{Dialect, InvalidArguments, StrictSchema, Tool, UnsupportedSchema};
pub use prompt::{DefaultFeedback, Example, Feedback};
pub use repair::{
    Attempt, Case, Expects, Extracted, History, Missed, Outcome, Repair, Request, SecondReading,
    Settings, Status, Step, Transcript, Unchecked,
};
pub use schema::{JsonSchema, Schema, SchemaCursor};
pub use validate::{Cited, Context, Extractable, Parsed, ReadOptions};

pub use repair_derive::Extractable;
#[cfg(feature = "schemars")]
pub use repair_derive::ToSchemars;
/// The readers behind [`Document::open`], with the trait for OCR engines and the pictures of pages.
#[cfg(feature = "pdf")]
pub use repair_files as files;
#[doc(hidden)]
pub use validate::private as __private;
