//! PDFs, read as their pages show them.
//!
//! `canvas` takes down what a page draws, `visibility` finds what of it can be seen, and `shown`
//! sorts that into words and the print that is left for OCR.

mod annotations;
mod canvas;
mod content;
mod damage;
mod drawing;
mod markup;
mod placement;
mod raster;
#[cfg(feature = "ocr")]
mod render;
mod shown;
mod spelling;
mod unpack;
mod visibility;
mod words;

use std::fmt::Display;
use std::sync::Arc;

use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::object::Dict;
use hayro_interpret::hayro_syntax::{self, DecryptionError, LoadPdfError, Pdf};
use hayro_interpret::kurbo::Size;

use self::annotations::Annotations;
use self::canvas::{Pictures, Recording};
use crate::budget::Budget;
use crate::draft::Draft;
use crate::file::Section;
#[cfg(feature = "ocr")]
use crate::ocr::OcrSession;
use crate::{FileError, FileErrorKind, FileOptions, Page, Word, parallel};

#[derive(Clone)]
struct PdfFile {
    pdf: Arc<Pdf>,
    /// The unpacked size of its largest form.
    largest_form: u64,
}

pub(crate) fn open(
    bytes: Arc<[u8]>,
    options: &FileOptions,
    budget: &Budget,
) -> Result<Box<dyn Section>, FileError> {
    damage::check_index(&bytes, budget)?;
    let ending = damage::check_ending(&bytes);
    let pdf = load(&Arc::new(bytes), options.password.as_deref())?;
    ending?;
    budget.check_pages(pdf.pages().len())?;
    let catalog: Dict<'_> = pdf.xref().get(pdf.xref().root_id()).unwrap_or_default();
    damage::check_has_pages(&catalog)?;
    let largest_form = damage::check_parts(&pdf, &catalog, budget)?;
    drop(catalog);
    let pdf = Arc::new(pdf);
    Ok(Box::new(PdfFile { pdf, largest_form }))
}

fn load(bytes: &Arc<Arc<[u8]>>, password: Option<&str>) -> Result<Pdf, FileError> {
    // One password may be given for a batch, in which some files only restrict printing.
    let loaded = match (Pdf::new(Arc::clone(bytes)), password) {
        (Err(LoadPdfError::Decryption(_)), Some(password)) => {
            Pdf::new_with_password(Arc::clone(bytes), password)
        }
        (loaded, _) => loaded,
    };
    loaded.map_err(|cause| {
        let message = match cause {
            LoadPdfError::Invalid => return broken("it is cut off, damaged, or no PDF at all"),
            LoadPdfError::Decryption(DecryptionError::PasswordProtected) => match password {
                Some(_) => "the PDF is encrypted with another password",
                None => "the PDF is encrypted: give its password",
            },
            LoadPdfError::Decryption(_) => {
                "the PDF is encrypted in a way that no password opens: save a copy without it"
            }
        };
        FileError::new(FileErrorKind::Encrypted, message)
    })
}

impl Section for PdfFile {
    fn page_count(&self) -> usize {
        self.pdf.pages().len()
    }

    fn pages(&self, options: &FileOptions, budget: &Budget) -> Result<Vec<Page>, FileError> {
        let file = self.clone();
        let reading = budget.with_time(options.limits.time);
        let mut pages = reading.isolate(move |budget| file.plain_pages(budget))?;

        let others: Vec<_> = (0..pages.len()).filter(|&at| pages[at].is_none()).collect();
        #[cfg(feature = "ocr")]
        let ocr = OcrSession::new(options);
        let read = parallel::map_pages(others.len(), |at| {
            let index = others[at];
            let (draft, damage) = self.on_page(index, budget, |file, page, budget| {
                let cache = InterpreterCache::new();
                let recording = canvas::record(file, page, &cache, Pictures::Decode, budget)?;
                draft_of(page, recording, budget)
            })?;
            #[cfg(feature = "ocr")]
            let words = ocr.read(&draft, |scale| {
                let region = draft.region_for_ocr();
                self.on_page(index, budget, move |_, page, budget| {
                    render::in_grey(page, scale, region, budget)
                })
            })?;
            #[cfg(not(feature = "ocr"))]
            let words = Err(FileError::new(
                FileErrorKind::NoOcr,
                "OCR needs the feature `files` of repair-core, or `ocr` of repair-files",
            ));
            finish(index, draft, words, damage, budget)
        })?;
        for (index, page) in others.into_iter().zip(read) {
            pages[index] = Some(page);
        }
        Ok(pages.into_iter().flatten().collect())
    }

    #[cfg(feature = "ocr")]
    fn picture(
        &self,
        index: usize,
        options: &FileOptions,
    ) -> Result<Option<crate::Picture>, FileError> {
        self.on_page(index, &Budget::new(options.limits), |file, page, budget| {
            // The renderer has no limits of its own, so the page is first held to ours.
            let cache = InterpreterCache::new();
            let recording = canvas::record(file, page, &cache, Pictures::Check, budget)?;
            let picture = render::in_color(page, recording.drawing.grid.scale, budget)?;
            crate::picture::encode(&picture.into()).map(Some)
        })
    }
}

impl PdfFile {
    /// The pages that can be read without a look at any pixel, as most can.
    fn plain_pages(&self, budget: &Budget) -> Result<Vec<Option<Page>>, FileError> {
        let cache = InterpreterCache::new();
        let read = |(index, page)| {
            let recording = canvas::record(self, page, &cache, Pictures::Skip, budget)?;
            if shown::needs_pictures(&recording.drawing) {
                return Ok(None);
            }
            let (draft, damage) = draft_of(page, recording, budget)?;
            if draft.needs_ocr() {
                return Ok(None);
            }
            finish(index, draft, Ok(Vec::new()), damage, budget).map(Some)
        };
        self.pdf.pages().iter().enumerate().map(read).collect()
    }

    /// Works on the pixels of one page, on a thread and with a time limit of its own.
    fn on_page<T, F>(&self, index: usize, budget: &Budget, work: F) -> Result<T, FileError>
    where
        T: Send + 'static,
        F: FnOnce(&Self, &hayro_syntax::page::Page<'_>, &Budget) -> Result<T, FileError>,
        F: Send + 'static,
    {
        let file = self.clone();
        let budget = budget.with_time(budget.limits.ocr_time);
        budget.isolate(move |budget| work(&file, &file.pdf.pages()[index], budget))
    }
}

fn draft_of(
    page: &hayro_syntax::page::Page<'_>,
    recording: Recording,
    budget: &Budget,
) -> Result<(Draft, Option<&'static str>), FileError> {
    let annotations = Annotations::of(page, budget)?;
    let damage = recording.damage.or(annotations.damage);
    Ok((
        shown::draft(recording.drawing, annotations, budget)?,
        damage,
    ))
}

fn finish(
    index: usize,
    draft: Draft,
    ocr: Result<Vec<crate::layout::Fragment>, FileError>,
    damage: Option<&str>,
    budget: &Budget,
) -> Result<Page, FileError> {
    let number = index + 1;
    let mut page = draft.finish(ocr, &format!("page {number} of the PDF"));
    // OCR is no help here, since the picture of the page lacks the same.
    let damage = damage.map(|why| broken(format_args!("page {number} is not whole, since {why}")));
    page.unread.extend(damage.map(Into::into));
    budget.spend((page.text.len() + page.words.len() * size_of::<Word>()) as u64)?;
    Ok(page)
}

fn size_of_page(page: &hayro_syntax::page::Page<'_>) -> Size {
    let (width, height) = page.render_dimensions();
    Size::new(width.into(), height.into())
}

fn broken(why: impl Display) -> FileError {
    FileError::new(FileErrorKind::Broken, format!("the PDF is broken: {why}"))
}
