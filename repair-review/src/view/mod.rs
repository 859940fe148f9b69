//! A letter's document as a person is shown it: pages, each with its words, its structure and perhaps a picture.

mod files;
mod html;
mod markdown;
mod nodes;
mod offsets;
mod pictures;
mod tables;

use std::collections::VecDeque;
use std::num::NonZero;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use repair_core::dead_letter::Letter;
use repair_core::{DocumentPage, Markup, Word};
use tokio::sync::Semaphore;

pub(crate) use files::MediaFile;
pub(crate) use files::ViewFile;
pub(crate) use nodes::{ViewElement, ViewNode};
use offsets::TextOffsets;
use pictures::PictureSource;

/// The views made last are kept, since a page asks for one letter many times.
const MAX_KEPT_VIEWS: usize = 16;

pub(crate) struct DocumentViews {
    /// Where else to look for a file that a letter only refers to.
    folders: Arc<[PathBuf]>,
    kept: Mutex<VecDeque<Arc<DocumentView>>>,
    /// A page that is being drawn takes a core and much memory, and a browser asks for many at once.
    drawing: Arc<Semaphore>,
}

pub(crate) struct DocumentView {
    pub letter: Arc<Letter>,
    pub text: String,
    pub offsets: TextOffsets,
    words: Vec<Word>,
    /// Those with text come first, in its order.
    pub pages: Vec<ViewPage>,
    /// One for each of the document's files.
    pub files: Vec<ViewFile>,
    /// The parts that have no pages, each with its media type if a browser may show it.
    pub attachments: Vec<(usize, Option<&'static str>)>,
    pub notices: Vec<String>,
}

pub(crate) struct ViewPage {
    pub span: Range<usize>,
    /// That of its sheet, or of its file if there are several.
    pub name: Option<String>,
    /// With the index of the page there.
    pub picture: Option<(Arc<PictureSource>, usize)>,
    layout: PageLayout,
}

/// How a page's text is laid out.
#[derive(Clone, Copy)]
enum PageLayout {
    /// By spaces, which only a fixed width keeps in columns.
    Fixed,
    /// In paragraphs, and in rows with a tab between cells.
    Flowing,
    /// As CSV.
    Delimited,
    Html,
    Markdown,
}

/// Works off the runtime's own threads.
pub(crate) async fn aside<R: Send + 'static>(
    work: impl FnOnce() -> R + Send + 'static,
) -> Result<R, String> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|cause| cause.to_string())
}

impl DocumentViews {
    pub fn new(folders: Vec<PathBuf>) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self {
            folders: folders.into(),
            kept: Mutex::default(),
            drawing: Arc::new(Semaphore::new(cores)),
        }
    }

    pub async fn of(&self, letter: Arc<Letter>) -> Result<Arc<DocumentView>, String> {
        let kept = || self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let is_it = |it: &&Arc<DocumentView>| {
            (&it.letter.event_id, &it.letter.timestamp) == (&letter.event_id, &letter.timestamp)
        };
        let known = kept().iter().find(is_it).cloned();
        if let Some(view) = known {
            return Ok(view);
        }
        let folders = Arc::clone(&self.folders);
        let view = Arc::new(aside(move || DocumentView::new(&letter, &folders)).await?);
        let mut kept = kept();
        kept.push_front(Arc::clone(&view));
        kept.truncate(MAX_KEPT_VIEWS);
        Ok(view)
    }

    /// The media type and the bytes of a page's picture.
    pub async fn picture(
        &self,
        view: Arc<DocumentView>,
        page: usize,
    ) -> Result<(&'static str, Vec<u8>), String> {
        let picture = view.pages.get(page).and_then(|it| it.picture.clone());
        let (source, index) = picture.ok_or("it has no picture")?;
        let turn = Arc::clone(&self.drawing).acquire_owned().await;
        let drawn = aside(move || {
            let _turn = turn;
            source.draw(index)
        });
        drawn.await?
    }
}

impl DocumentView {
    fn new(letter: &Arc<Letter>, folders: &[PathBuf]) -> Self {
        let document = &letter.document;
        let text = document.text().unwrap_or_default().into_owned();
        let files = document
            .files()
            .map(|file| ViewFile::find(file, document, folders));
        let mut view = Self {
            offsets: TextOffsets::new(&text),
            text,
            words: document.words(),
            pages: Vec::new(),
            files: files.collect(),
            attachments: Vec::new(),
            notices: Vec::new(),
            letter: Arc::clone(letter),
        };
        view.pages = document
            .pages()
            .iter()
            .map(|page| view.page(page))
            .collect();
        view.add_media_parts();
        let unread = document
            .unread()
            .map(|it| format!("Page {} was not read in full: {}.", it.page, it.cause));
        let lost = view.files.iter().filter_map(|file| file.notice.clone());
        view.notices = lost.chain(unread).collect();
        view
    }

    fn page(&self, page: &DocumentPage) -> ViewPage {
        let file = page.file.and_then(|at| self.files.get(at));
        let text = &self.text[page.span.clone()];
        let has_words = !self.words_in(&page.span).is_empty();
        let is_printed = has_words || file.is_some_and(|it| it.is_printed);
        let name = file.and_then(|it| it.name.as_deref());
        let extension = files::extension(name.or(self.letter.document.id.as_deref()));
        let layout = match (self.letter.document.markup, extension.as_str()) {
            _ if is_printed => PageLayout::Fixed,
            (Some(Markup::Html), _) => PageLayout::Html,
            (Some(Markup::Markdown), _) => PageLayout::Markdown,
            (_, "csv" | "tsv") => PageLayout::Delimited,
            (None, _) if html::is_unmistakable(text) => PageLayout::Html,
            (None, _) if markdown::is_unmistakable(text) => PageLayout::Markdown,
            (_, "docx" | "odt" | "rtf" | "xlsx" | "xls" | "ods") => PageLayout::Flowing,
            _ if file.is_some() && text.contains('\t') => PageLayout::Flowing,
            _ => PageLayout::Fixed,
        };
        // A sheet's text begins with its name.
        let is_sheet =
            file.is_some() && !is_printed && matches!(&*extension, "xlsx" | "xls" | "ods");
        let sheet = text.lines().next().filter(|_| is_sheet);
        let pictures = file
            .and_then(|it| it.pictures.clone())
            .filter(|_| is_printed);
        ViewPage {
            span: page.span.clone(),
            name: sheet
                .or(name.filter(|_| self.files.len() > 1))
                .map(str::to_owned),
            picture: pictures.map(|source| (source, page.number.saturating_sub(1))),
            layout,
        }
    }

    /// Gives pages without text to the images and PDFs that no page shows yet.
    fn add_media_parts(&mut self) {
        let parts = self.letter.document.parts.iter().enumerate();
        for (part, media) in parts.filter_map(|(at, it)| Some((at, MediaFile::of(it)?))) {
            let mut pictures = self.pages.iter().filter_map(|page| page.picture.as_ref());
            if pictures.any(|(source, _)| source.is_of(media.data)) {
                continue;
            }
            let source = media
                .media_type
                .and_then(|_| PictureSource::new(media.data, ""));
            let count = source.as_ref().map_or(0, |source| source.page_count());
            if count == 0 {
                self.attachments.push((part, media.media_type));
            }
            self.pages.extend((0..count).map(|index| ViewPage {
                span: self.text.len()..self.text.len(),
                name: None,
                picture: source.clone().map(|source| (source, index)),
                layout: PageLayout::Fixed,
            }));
        }
    }

    /// The words that overlap these bytes.
    pub fn words_in(&self, span: &Range<usize>) -> &[Word] {
        let later = &self.words[self.words.partition_point(|it| it.span.end <= span.start)..];
        &later[..later.partition_point(|it| it.span.start < span.end)]
    }

    /// The index of the page on which a stretch of the text begins.
    pub fn page_at(&self, span: &Range<usize>) -> Option<usize> {
        self.text.get(span.clone()).filter(|it| !it.is_empty())?;
        let page = self.pages.partition_point(|it| it.span.end <= span.start);
        Some(page).filter(|&page| page < self.pages.len())
    }

    pub fn nodes(&self, page: &ViewPage) -> Vec<ViewNode> {
        self.nodes_in(page.span.clone(), page.layout)
    }

    /// A stretch of the text without its markup, on one line.
    pub fn words_at(&self, span: &Range<usize>) -> String {
        let layout = self.page_at(span).map(|page| self.pages[page].layout);
        let nodes = layout.map(|layout| self.nodes_in(span.clone(), layout));
        let text = ViewNode::text_of(&nodes.unwrap_or_default());
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn nodes_in(&self, span: Range<usize>, layout: PageLayout) -> Vec<ViewNode> {
        let mut tree = nodes::NodeTree::new(&self.text);
        match layout {
            PageLayout::Fixed => tree.element("pre", span),
            PageLayout::Flowing => tables::add_flowing(&mut tree, span),
            PageLayout::Delimited => tables::add_delimited(&mut tree, span),
            PageLayout::Html => html::add(&mut tree, span),
            PageLayout::Markdown => markdown::add(&mut tree, span),
        }
        tree.finish()
    }
}
