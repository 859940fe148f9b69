//! Measures an extractor on labelled documents, and trains or calibrates a [`Gate`] on them.
//!
//! ```no_run
//! use repair_core::evaluate::Labelled;
//! # #[derive(repair_core::Extractable, serde::Serialize)] struct Invoice { total: f64 }
//! # async fn run(extractor: repair_core::Extractor) -> Result<(), repair_core::evaluate::Error> {
//!
//! let extractor = extractor.confidence(true);
//! let report = extractor.evaluate::<Invoice>(Labelled::read("labels.jsonl")?, 8).await?;
//! println!("{report}");
//! let extractor = extractor.gate(report.calibrate(0.05)?);
//! # Ok(()) }
//! ```

mod calibrate;
mod comparison;
mod grader;
mod halt;
mod html;
mod options;
mod plot;
mod price;
mod rehearsal;
mod report;
mod row;
mod run;
mod statistics;
mod summary;
mod table;
mod threshold;
mod train;
mod training;
mod training_report;

pub use crate::learn::labels::{Drawn, Error, Labelled};
pub use calibrate::Coverage;
pub use comparison::Comparison;
pub use options::Options;
pub use price::Price;
pub use report::Report;
pub use statistics::Rate;
pub use training::{CurvePoint, FieldAccuracy, TrainOptions, Training};

#[doc(no_inline)]
pub use crate::learn::confidence::Gate;
