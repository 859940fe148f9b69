//! Long lists and long documents, read in parts.
//!
//! Every line has one part that owns it, and an item counts only in the part that owns its row. A
//! part that overflows is halved. A line that looks like a row and gave nothing is asked about again.

mod elements;
mod entry;
mod excerpt;
mod items;
mod list;
mod listing;
mod parts;
mod place;
mod record;
mod run;
mod seating;
mod tally;
mod window;

pub(crate) use list::List;
pub use listing::{Completeness, ListEvent, Listed, Listing, Missed};
pub(crate) use record::read_record;
pub(crate) use window::Window;

use crate::document::outline::Outline;
use crate::message::Document;
use crate::validate::ReadOptions;

fn outline_of(document: Document) -> Outline {
    let options = ReadOptions::new().for_document(&document);
    Outline::new(document, options.indexed_source())
}
