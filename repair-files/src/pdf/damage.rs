//! Finds the damage that the parser would pass over, and so lose or change text without a word.

use std::collections::{HashMap, HashSet};

use hayro_interpret::hayro_syntax::Pdf;
use hayro_interpret::hayro_syntax::object::dict::keys::{
    ACRO_FORM, BBOX, COUNT, EMBEDDED_FILE, FIELDS, FIRST, IMAGE, METADATA, PAGES, SUBTYPE, TYPE, W,
    XFA, XREF,
};
use hayro_interpret::hayro_syntax::object::{Array, Dict, FromBytes, Name, Object, Stream};
use memchr::memmem;

use super::{broken, content, unpack};
use crate::budget::Budget;
use crate::{FileError, FileErrorKind};

/// Refuses a file that is cut off, in which the parser would find an earlier revision or a part.
///
/// Every revision ends in a trailer, so no object may follow the last one. What else follows
/// it, and whether the closing marker does, makes no difference.
pub(super) fn check_ending(bytes: &[u8]) -> Result<(), FileError> {
    let whole_trailer = memmem::rfind(bytes, b"trailer").filter(|&at| {
        Dict::from_bytes(bytes[at + b"trailer".len()..].trim_ascii_start()).is_some()
    });
    let ends = [
        whole_trailer,
        memmem::rfind(bytes, b"startxref"),
        memmem::rfind(bytes, b"%%EOF"),
    ];
    match ends.into_iter().flatten().max() {
        Some(end) if object_bodies(&bytes[end..]).next().is_none() => Ok(()),
        _ => Err(broken("it is cut off before its end")),
    }
}

/// What follows each `0 obj`.
fn object_bodies(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    memmem::find_iter(bytes, b"obj").filter_map(|at| {
        let body = &bytes[at + 3..];
        let follows_number = bytes[..at]
            .trim_ascii_end()
            .last()
            .is_some_and(u8::is_ascii_digit);
        (follows_number && !body.starts_with(b"ect")).then(|| body.trim_ascii_start())
    })
}

/// The parser unpacks the index and the packed objects while it loads a file, so they are held to
/// the limit before that.
pub(super) fn check_index(bytes: &[u8], budget: &Budget) -> Result<(), FileError> {
    let is_index = |dict: Dict<'_>| dict.contains_key(FIRST) || dict.contains_key(W);
    let mut size = 0;
    for body in object_bodies(bytes) {
        budget.check_time()?;
        if Dict::from_bytes(body).is_some_and(is_index)
            && let Some(stream) = Stream::from_bytes(body)
        {
            size += unpack::measure(&stream, budget.bytes_left()).size;
            budget.check_size(size)?;
        }
    }
    Ok(())
}

/// Refuses a file whose pages only say that another viewer is needed.
pub(super) fn check_has_pages(catalog: &Dict<'_>) -> Result<(), FileError> {
    let form: Dict<'_> = catalog.get(ACRO_FORM).unwrap_or_default();
    let fields = form.get::<Array<'_>>(FIELDS);
    let has_fields = fields.is_some_and(|fields| fields.raw_iter().next().is_some());
    let message = if form.contains_key(XFA)
        && (catalog.get(b"NeedsRendering") == Some(true) || !has_fields)
    {
        "the PDF is an XFA form, whose pages only Adobe Reader draws: print it to a PDF there"
    } else if catalog.contains_key(b"Collection") {
        "the PDF is a portfolio of other files: save each of them on its own"
    } else {
        return Ok(());
    };
    Err(FileError::new(FileErrorKind::Unsupported, message))
}

/// Checks every stream and page, and gives the unpacked size of the largest form.
pub(super) fn check_parts(
    pdf: &Pdf,
    catalog: &Dict<'_>,
    budget: &Budget,
) -> Result<u64, FileError> {
    let mut sizes = HashMap::new();
    let mut largest_form = 0;
    for stream in pdf.objects().into_iter().filter_map(Object::into_stream) {
        budget.check_time()?;
        if is_aside(&stream) {
            unpack::check_size(&stream, budget)?;
            continue;
        }
        let size = spend(&stream, budget)?;
        sizes.insert(stream.obj_id(), size);
        if stream.dict().contains_key(BBOX) {
            largest_form = largest_form.max(size);
        }
    }

    let declared = catalog
        .get::<Dict<'_>>(PAGES)
        .and_then(|it| it.get::<usize>(COUNT));
    if declared.is_none_or(|declared| declared > pdf.pages().len()) {
        return Err(broken("some of its pages cannot be found"));
    }
    // A stream is unpacked anew for each time that a page names it.
    let mut used = HashSet::new();
    for (number, page) in (1..).zip(pdf.pages().iter()) {
        let streams = content::streams_of(page);
        for stream in streams.ok_or_else(|| broken(format_args!("page {number} cannot be read")))? {
            match sizes.get(&stream.obj_id()) {
                Some(_) if used.insert(stream.obj_id()) => {}
                Some(&size) => budget.spend(size)?,
                None => drop(spend(&stream, budget)?),
            }
        }
    }
    Ok(largest_form)
}

/// Whether a stream holds no text, so that it is held to the limit only on its own.
fn is_aside(stream: &Stream<'_>) -> bool {
    let names = [TYPE, SUBTYPE].map(|key| stream.dict().get::<Name<'_>>(key));
    let is_aside = |name: &Name<'_>| [IMAGE, EMBEDDED_FILE, METADATA, XREF].contains(&&**name);
    names.iter().flatten().any(is_aside) && !stream.dict().contains_key(BBOX)
}

fn spend(stream: &Stream<'_>, budget: &Budget) -> Result<u64, FileError> {
    let unpacked = unpack::measure(stream, budget.bytes_left());
    budget.spend(unpacked.size)?;
    if unpacked.is_damaged {
        return Err(broken("a compressed part of it is damaged"));
    }
    Ok(unpacked.size)
}
