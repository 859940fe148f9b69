//! Finds the damage that the parser would pass over, and so lose or change text without a word.

use std::io::{self, Read};

use flate2::read::ZlibDecoder;
use hayro_interpret::hayro_syntax::object::dict::keys::{
    CONTENTS, COUNT, EMBEDDED_FILE, IMAGE, METADATA, PAGES, SUBTYPE, TYPE, XREF,
};
use hayro_interpret::hayro_syntax::object::{Dict, Name, Object, Stream};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::hayro_syntax::{Filter, Pdf};

use super::broken;
use crate::FileError;
use crate::budget::Budget;

pub(super) fn check_ending(bytes: &[u8]) -> Result<(), FileError> {
    // Some writers pad a file, or add a line after its end.
    let mut tail = bytes
        .windows(5)
        .rev()
        .skip_while(|end| end[4] == 0)
        .take(1024);
    if tail.any(|end| end == b"%%EOF") {
        return Ok(());
    }
    Err(broken("it is cut off before its end"))
}

pub(super) fn check(pdf: &Pdf, budget: &Budget) -> Result<(), FileError> {
    let streams = pdf.objects().into_iter().filter_map(Object::into_stream);
    for stream in streams.filter(bears_on_text) {
        check_packing(&stream, budget)?;
    }
    let catalog = pdf.xref().get::<Dict<'_>>(pdf.xref().root_id());
    let declared = catalog.and_then(|it| it.get::<Dict<'_>>(PAGES)?.get::<usize>(COUNT));
    if declared.is_none_or(|declared| declared > pdf.pages().len()) {
        return Err(broken("some of its pages cannot be found"));
    }
    match pdf.pages().iter().position(|page| !has_its_content(page)) {
        Some(index) => Err(broken(format_args!("page {} cannot be read", index + 1))),
        None => Ok(()),
    }
}

fn bears_on_text(stream: &Stream<'_>) -> bool {
    let names = [TYPE, SUBTYPE].map(|key| stream.dict().get::<Name<'_>>(key));
    let is_aside = |name: &Name<'_>| [IMAGE, EMBEDDED_FILE, METADATA, XREF].contains(&&**name);
    !names.iter().flatten().any(is_aside)
}

/// The parser neither limits what it unpacks nor minds a wrong checksum.
fn check_packing(stream: &Stream<'_>, budget: &Budget) -> Result<(), FileError> {
    let (packed, filters) = (stream.raw_data(), stream.filters());
    let mut unpacked: Box<dyn Read> = Box::new(&*packed);
    for _ in filters.iter().take_while(|it| **it == Filter::FlateDecode) {
        unpacked = Box::new(ZlibDecoder::new(unpacked));
    }
    let mut unpacked = unpacked.take(budget.bytes_left() + 1);
    let copied = io::copy(&mut unpacked, &mut io::sink());
    budget.spend(budget.bytes_left() + 1 - unpacked.limit())?;
    match copied {
        // Some writers leave the checksum out.
        Err(cause) if cause.kind() != io::ErrorKind::UnexpectedEof => {
            Err(broken("a compressed part of it is damaged"))
        }
        _ => Ok(()),
    }
}

fn has_its_content(page: &Page<'_>) -> bool {
    match page.raw().get::<Object<'_>>(CONTENTS) {
        Some(Object::Array(parts)) => {
            let is_sound = |part: &Stream<'_>| part.decoded_data().is_ok();
            parts.iter::<Stream<'_>>().filter(is_sound).count() == parts.raw_iter().count()
        }
        _ => page.page_stream().is_some() || page.raw().get_ref(CONTENTS).is_none(),
    }
}
