//! The pictures and attachments inside a file. Their pages follow the file's own.

use std::collections::HashSet;
use std::sync::Arc;

use crate::budget::Budget;
use crate::file::Section;
use crate::{FileError, FileErrorKind, FileOptions, Page, Picture, Unread, format};

/// A picture that is narrower or lower than this is an icon, a rule or a spacer.
const MIN_PICTURE_WIDTH: usize = 49;
const MIN_PICTURE_HEIGHT: usize = 8;

/// Collects what a file shows besides its own text.
pub(crate) struct Embedded<'a> {
    pub budget: &'a Budget,
    options: &'a FileOptions,
    sections: Vec<Box<dyn Section>>,
    unread: Vec<Unread>,
    seen: HashSet<Arc<[u8]>>,
}

impl<'a> Embedded<'a> {
    pub fn new(options: &'a FileOptions, budget: &'a Budget) -> Self {
        Self {
            budget,
            options,
            sections: Vec::new(),
            unread: Vec::new(),
            seen: HashSet::new(),
        }
    }

    /// Whether a workbook is read as data.
    pub fn wants_cells(&self) -> bool {
        self.options.wants_cells
    }

    /// Adds a picture for OCR, unless it is too small to hold a word.
    pub fn picture(&mut self, bytes: &[u8]) -> Result<(), FileError> {
        match imagesize::blob_size(bytes) {
            _ if self.wants_cells() => {}
            Ok(size) if size.width < MIN_PICTURE_WIDTH || size.height < MIN_PICTURE_HEIGHT => {}
            Ok(_) => self.add("a picture", "", bytes)?,
            Err(_) => self.unread("a picture is in a format that OCR cannot read, such as EMF"),
        }
        Ok(())
    }

    pub fn attachment(&mut self, name: &str, bytes: &[u8]) -> Result<(), FileError> {
        self.add(&format!("the attachment {name:?}"), name, bytes)
    }

    /// Notes something that the file shows and that its text will lack.
    pub fn unread(&mut self, message: &str) {
        self.add_unread(FileError::new(FileErrorKind::Unsupported, message));
    }

    /// The file's sections: a page for each of its own texts, and then what it embeds.
    pub fn after(self, texts: impl IntoIterator<Item = impl Into<Page>>) -> Vec<Box<dyn Section>> {
        let mut pages: Vec<Page> = texts.into_iter().map(Into::into).collect();
        if pages.is_empty() {
            pages.push(Page::default());
        }
        pages[0].unread = self.unread;
        let mut sections = self.sections;
        sections.insert(0, Box::new(pages));
        sections
    }

    fn add(&mut self, label: &str, name: &str, bytes: &[u8]) -> Result<(), FileError> {
        if bytes.is_empty() || self.seen.contains(bytes) {
            return Ok(());
        }
        self.budget.check_time()?;
        self.budget.check_pages(self.seen.len())?;
        self.budget.spend(bytes.len() as u64)?;
        let bytes = Arc::<[u8]>::from(bytes);
        self.seen.insert(Arc::clone(&bytes));
        let options = self.options.clone().name(name);
        match format::open(bytes, &options, &self.budget.nested()?) {
            Ok(sections) => self.sections.extend(sections.into_iter().map(|section| {
                let label = label.to_owned();
                Box::new(Labelled { label, section }) as _
            })),
            Err(error) if error.kind() == FileErrorKind::TooLarge => return Err(error),
            Err(error) => self.add_unread(labelled(label, &error)),
        }
        Ok(())
    }

    fn add_unread(&mut self, cause: FileError) {
        if self.unread.iter().all(|known| known.cause != cause) {
            self.unread.push(cause.into());
        }
    }
}

/// An embedded file. If it is faulty, it is left unread, and the file around it still opens.
struct Labelled {
    label: String,
    section: Box<dyn Section>,
}

impl Section for Labelled {
    fn page_count(&self) -> usize {
        self.section.page_count()
    }

    fn pages(&self, options: &FileOptions, budget: &Budget) -> Result<Vec<Page>, FileError> {
        let mut pages = match self.section.pages(options, budget) {
            Err(error) if error.kind() != FileErrorKind::TooLarge => {
                let mut blank = vec![Page::default(); self.page_count().max(1)];
                blank[0].unread.push(error.into());
                blank
            }
            pages => pages?,
        };
        for page in &mut pages {
            // A form feed in an attached text would shift the numbers of the pages after it.
            page.text = page.text.replace('\x0c', "\n");
            for unread in &mut page.unread {
                unread.cause = labelled(&self.label, &unread.cause);
            }
        }
        Ok(pages)
    }

    fn picture(&self, index: usize, options: &FileOptions) -> Result<Option<Picture>, FileError> {
        self.section.picture(index, options)
    }
}

fn labelled(label: &str, error: &FileError) -> FileError {
    FileError::new(error.kind(), format!("{label}: {error}"))
}
