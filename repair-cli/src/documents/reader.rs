//! Gives each input its identity, and opens it only if it is new.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use repair_core::run::DocumentIdentity;
use repair_core::{Document, OpenOptions, Part, Schema};

use super::lines::DocumentLine;
use super::{Content, Input, Opening, STANDARD_INPUT, is_file, name, real_name};
use crate::setup::with;

/// More than [`Document::open`] takes, so that it is the one to refuse a larger file.
const MAX_FILE_BYTES: u64 = 64 << 20;

pub(super) struct InputReader<'a> {
    opening: &'a Opening,
    options: OpenOptions,
    schema: &'a Schema,
    is_list: bool,
    is_done: &'a dyn Fn(DocumentIdentity) -> bool,
    opened: HashSet<DocumentIdentity>,
}

/// Where an input stands.
struct InputPlace {
    name: String,
    /// Whether a later input at this place is this one, mended. The next pipe's is another.
    can_be_mended: bool,
}

impl<'a> InputReader<'a> {
    pub fn new(
        opening: &'a Opening,
        schema: &'a Schema,
        is_list: bool,
        is_done: &'a dyn Fn(DocumentIdentity) -> bool,
    ) -> Self {
        Self {
            opening,
            options: opening.options(),
            schema,
            is_list,
            is_done,
            opened: HashSet::new(),
        }
    }

    /// A file or a pipe that is one document.
    pub fn file(&mut self, path: &Path) -> Input {
        let (id, source) = (name(path), real_name(path));
        let (bytes, read) = split(bytes_of(path).with_context(|| format!("cannot read {id}")));
        let read = read.and_then(|()| {
            let identity = self.identity(&bytes, None);
            let content = self.content(identity, &id, |options| open(path, &bytes, options))?;
            Ok((identity, content))
        });
        let place = InputPlace {
            name: source.clone(),
            can_be_mended: !is_pipe(path),
        };
        self.input(id, source, &place, &bytes, read)
    }

    /// A line of JSON, or an element of a list.
    pub fn line(
        &mut self,
        path: &Path,
        source: &str,
        number: usize,
        line: Result<Vec<u8>>,
    ) -> Input {
        let position = format!("{}:{number}", name(path));
        let mut given_id = None;
        let (bytes, read) = split(line);
        let read = read.and_then(|()| {
            let line = DocumentLine::parse(&bytes)?;
            given_id = line.id()?;
            let text = line.text()?;
            let identity = self.identity(text.as_bytes(), given_id.as_deref());
            let id = given_id.as_deref().unwrap_or(&position);
            Ok((identity, self.content(identity, id, |_| Ok(text.into()))?))
        });
        let read = read.context(position.clone());
        let place = match &given_id {
            Some(id) if is_pipe(path) => InputPlace {
                name: id.clone(),
                can_be_mended: true,
            },
            _ => InputPlace {
                name: format!("{source}:{number}"),
                can_be_mended: !is_pipe(path),
            },
        };
        let id = given_id.unwrap_or(position);
        self.input(id, source.to_owned(), &place, bytes.trim_ascii(), read)
    }

    fn input(
        &self,
        id: String,
        source: String,
        place: &InputPlace,
        bytes: &[u8],
        read: Result<(DocumentIdentity, Content)>,
    ) -> Input {
        let at_place = |bytes: &[u8]| self.identity(bytes, Some(&place.name));
        let is_own_place = read.is_err() && !place.can_be_mended;
        let unreadable = |error| (at_place(bytes), Content::Unreadable(format!("{error:#}")));
        let (identity, content) = read.unwrap_or_else(unreadable);
        Input {
            id,
            source,
            identity,
            place: if is_own_place {
                identity
            } else {
                at_place(b"")
            },
            content,
        }
    }

    fn content(
        &mut self,
        identity: DocumentIdentity,
        id: &str,
        open: impl FnOnce(&OpenOptions) -> Result<Document>,
    ) -> Result<Content> {
        if (self.is_done)(identity) || self.opened.contains(&identity) {
            return Ok(Content::Known);
        }
        let document = open(&self.options)?.with_id(id);
        self.opened.insert(identity);
        let locale = self.opening.locale.clone();
        let document = with(document, locale, Document::with_locale);
        Ok(Content::Document(document))
    }

    fn identity(&self, content: &[u8], id: Option<&str>) -> DocumentIdentity {
        let identity = DocumentIdentity::new(self.schema, content, id);
        if self.is_list {
            identity.listed()
        } else {
            identity
        }
    }
}

/// The bytes that could be had, and whether there were any.
fn split(bytes: Result<Vec<u8>>) -> (Vec<u8>, Result<()>) {
    match bytes {
        Ok(bytes) => (bytes, Ok(())),
        Err(error) => (Vec::new(), Err(error)),
    }
}

fn is_pipe(path: &Path) -> bool {
    path == STANDARD_INPUT || path.metadata().is_ok_and(|file| !file.is_file())
}

fn bytes_of(path: &Path) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> = if path == STANDARD_INPUT {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path)?)
    };
    let mut bytes = Vec::new();
    source.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The document of these bytes. A file is opened by its path, which a letter refers to.
fn open(path: &Path, bytes: &[u8], options: &OpenOptions) -> Result<Document> {
    let mut document = if is_file(path) {
        let document = Document::open_with(path, options)?;
        let is_unchanged = bytes_of(path).is_ok_and(|now| now == bytes);
        ensure!(is_unchanged, "{} changed while it was read", name(path));
        document
    } else if path == STANDARD_INPUT {
        Document::read_with(bytes, options).context("standard input")?
    } else {
        let named = options.clone().name(name(path));
        Document::read_with(bytes, &named).with_context(|| name(path))?
    };
    // A recording then fits its text with or without a last line break.
    if let [Part::Text(text)] = &mut *document.parts {
        text.truncate(text.trim_end().len());
    }
    Ok(document)
}
