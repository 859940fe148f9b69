//! Reads files as a person sees them. Bytes go in, and pages come out.
//!
//! A page's text is what the page shows. What it shows and could not be read is listed in
//! [`Page::unread`], and never dropped in silence.
//!
//! ```no_run
//! use repair_files::{File, FileOptions};
//!
//! let options = FileOptions::new().name("invoice.pdf").languages(["deu"]);
//! let file = File::open(std::fs::read("invoice.pdf")?, &options)?;
//! for page in file.pages()? {
//!     println!("{}", page.text);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
#![doc = include_str!("pdf.md")]
//!
#![doc = include_str!("office.md")]

#[cfg(feature = "pdf")]
mod box_index;
mod budget;
#[cfg(feature = "files")]
mod compound;
#[cfg(feature = "pdf")]
mod draft;
mod embedded;
mod error;
mod file;
#[cfg(feature = "files")]
mod flow;
mod format;
#[cfg(feature = "pdf")]
mod ink;
#[cfg(feature = "pdf")]
mod layout;
#[cfg(feature = "files")]
mod mail;
mod ocr;
#[cfg(feature = "files")]
mod office;
mod options;
mod page;
#[cfg(feature = "pdf")]
mod parallel;
#[cfg(feature = "pdf")]
mod pdf;
#[cfg(feature = "ocr")]
mod picture;
mod style;
mod text;

pub use error::{FileError, FileErrorKind};
pub use file::File;
pub use format::FileFormat;
pub use ocr::{Ocr, OcrRequest, OcrWord};
pub use options::{FileLimits, FileOptions};
pub use page::{Bounds, Page, Picture, SheetCell, Unread, Word, WordOrigin};
