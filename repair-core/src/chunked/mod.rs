//! Long lists and long documents, read in parts.
//!
//! Every line has one part that owns it, and an item counts only in the part that owns its row. A
//! part that overflows is halved. A line that looks like a row and gave nothing is read again.
//! At the end, the model is asked about the lines that are still in doubt.

mod audit;
mod elements;
mod excerpt;
mod items;
mod ledger;
mod list;
mod listing;
mod parts;
mod placing;
mod record;
mod run;
mod window;

pub(crate) use list::List;
pub use listing::{Completeness, ListEvent, Listed, Listing};
pub(crate) use record::read_record;
pub(crate) use window::{Window, part_bytes_for_rows};

use crate::document::outline::Outline;
use crate::message::Document;
use crate::validate::ReadOptions;

fn outline_of(document: Document) -> Outline {
    let options = ReadOptions::new().for_document(&document);
    Outline::new(document, options.shared_source().unwrap_or_default())
}
