use std::fmt;
use std::sync::Arc;

use crate::budget::Budget;
use crate::{FileError, FileOptions, Page, Picture, format};

/// An opened file. Opening unpacks it and counts its pages, but draws nothing and runs no OCR.
///
/// Every method that returns a `Result` blocks.
pub struct File {
    sections: Vec<Box<dyn Section>>,
    options: FileOptions,
}

/// Pages of one format. A mail has a section for its body, and more for its attachments.
pub(crate) trait Section: Send + Sync {
    fn page_count(&self) -> usize;

    fn pages(&self, options: &FileOptions, budget: &Budget) -> Result<Vec<Page>, FileError>;

    /// The index is below the count of pages.
    fn picture(&self, _index: usize, _: &FileOptions) -> Result<Option<Picture>, FileError> {
        Ok(None)
    }
}

/// Pages that were read when the file was opened, and have no picture.
impl Section for Vec<Page> {
    fn page_count(&self) -> usize {
        self.len()
    }

    fn pages(&self, _: &FileOptions, _: &Budget) -> Result<Vec<Page>, FileError> {
        Ok(self.clone())
    }
}

impl File {
    /// Opens a file, whose format is told from its content and else from its name.
    pub fn open(bytes: impl Into<Arc<[u8]>>, options: &FileOptions) -> Result<Self, FileError> {
        let bytes = bytes.into();
        let budget = Budget::new(options.limits);
        let sections = budget.isolate({
            let options = options.clone();
            move |budget| format::open(bytes, &options, budget)
        })?;
        let options = options.clone();
        let file = Self { sections, options };
        budget.check_pages(file.page_count())?;
        Ok(file)
    }

    /// How many pages it has, with those of its attachments.
    pub fn page_count(&self) -> usize {
        self.sections.iter().map(|it| it.page_count()).sum()
    }

    /// Reads every page, by OCR where the file's text does not give what the page shows.
    pub fn pages(&self) -> Result<Vec<Page>, FileError> {
        let budget = Budget::new(self.options.limits);
        let mut pages = Vec::new();
        for section in &self.sections {
            pages.extend(section.pages(&self.options, &budget)?);
        }
        Ok(pages)
    }

    /// Draws the page at this index, from 0. The boxes of its words fit the picture.
    ///
    /// There is none past the last page, in a format without a fixed layout, or without the
    /// feature `ocr`.
    pub fn picture(&self, mut index: usize) -> Result<Option<Picture>, FileError> {
        for section in &self.sections {
            if index < section.page_count() {
                return section.picture(index, &self.options);
            }
            index -= section.page_count();
        }
        Ok(None)
    }
}

impl fmt::Debug for File {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("File")
            .field("page_count", &self.page_count())
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}
