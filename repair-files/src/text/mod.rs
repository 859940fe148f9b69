//! Plain text, CSV, Markdown and HTML, in any encoding.

mod data_url;
pub(crate) mod html;
mod style_sheet;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

pub(crate) use data_url::take_out_data;

use crate::embedded::Embedded;
use crate::file::Section;
use crate::{FileError, FileErrorKind};

/// How far into a file its encoding may be declared.
const DECLARATION_BYTES: usize = 1024;

/// Markup stays in the text, without the elements that HTML hides and without base64 data.
pub(crate) fn open(
    bytes: &[u8],
    extension: &str,
    mut embedded: Embedded<'_>,
) -> Result<Vec<Box<dyn Section>>, FileError> {
    let is_html = is_html(bytes, extension);
    let is_markup = is_html || bytes.starts_with(b"<?xml");
    let declared = is_markup.then(|| declared_encoding(bytes)).flatten();
    if is_binary(bytes) {
        let message = "its format is unknown, and it has a zero byte, which text has not. \
                       Text in UTF-16 needs a byte order mark";
        return Err(FileError::new(FileErrorKind::Unsupported, message));
    }
    let mut text = decode(bytes, declared, &mut embedded);
    if is_html {
        text = html::without_hidden(&text, embedded.budget)?;
    }
    let text = take_out_data(&text, &mut embedded)?;
    Ok(embedded.after([text]))
}

/// No text has the character zero.
fn is_binary(bytes: &[u8]) -> bool {
    match Encoding::for_bom(bytes) {
        Some((encoding, _)) if encoding != UTF_8 => bytes.as_chunks().0.contains(&[0, 0]),
        _ => bytes.contains(&0),
    }
}

/// The bytes after a UTF-8 byte order mark and any white space.
pub(crate) fn start_of(bytes: &[u8]) -> &[u8] {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    bytes.trim_ascii_start()
}

fn is_html(bytes: &[u8], extension: &str) -> bool {
    let start = start_of(bytes);
    let starts_with = |tag: &[u8]| {
        start
            .get(..tag.len())
            .is_some_and(|it| it.eq_ignore_ascii_case(tag))
    };
    matches!(extension, "html" | "htm" | "xhtml")
        || starts_with(b"<!doctype html")
        || starts_with(b"<html")
}

/// The text, with every line break as LF. A byte order mark binds, and then the declared encoding.
pub(crate) fn decode(
    bytes: &[u8],
    declared: Option<&'static Encoding>,
    embedded: &mut Embedded<'_>,
) -> String {
    let (text, encoding, is_malformed) = declared.unwrap_or_else(|| guess(bytes)).decode(bytes);
    if is_malformed {
        embedded.unread(&format!(
            "some characters are not valid {}",
            encoding.name()
        ));
    }
    text.replace("\r\n", "\n").replace('\r', "\n")
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    // The detector would say the same, a hundred times more slowly.
    if str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow)
}

/// The encoding that a `<meta>` tag or an XML declaration names.
pub(crate) fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = &bytes[..bytes.len().min(DECLARATION_BYTES)];
    let start = String::from_utf8_lossy(start).to_ascii_lowercase();
    let label = start.split('<').find_map(|tag| {
        let (tag, _) = tag.split_once('>')?;
        let key = match tag.split_ascii_whitespace().next()? {
            "meta" => "charset",
            "?xml" => "encoding",
            _ => return None,
        };
        let value = tag
            .split_once(key)?
            .1
            .trim_start_matches([' ', '=', '"', '\'']);
        value.split([' ', '"', '\'', ';', '/']).next()
    })?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Encoding::for_label_no_replacement(label.as_bytes()).map(Encoding::output_encoding)
}
