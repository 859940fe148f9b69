//! Pictures and other files that a text holds as `data:` URLs.

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};

use crate::FileError;
use crate::embedded::Embedded;

const MARK: &str = ";base64,";
/// The longest media type, with its parameters.
const MAX_TYPE_BYTES: usize = 200;
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));

/// How HTML and URLs escape the characters of base64 and the line breaks in it.
const ESCAPES: [(&str, &str); 11] = [
    ("%2b", "+"),
    ("%2f", "/"),
    ("%3d", ""),
    ("%0a", ""),
    ("%0d", ""),
    ("&#43;", "+"),
    ("&#x2b;", "+"),
    ("&#x2f;", "/"),
    ("&#x3d;", ""),
    ("&#10;", ""),
    ("&#13;", ""),
];

/// The text without the data of its URLs. Pictures and PDFs among them go to `embedded`.
pub(crate) fn take_out_data(text: &str, embedded: &mut Embedded<'_>) -> Result<String, FileError> {
    let mut kept = String::new();
    let mut rest = text;
    while let Some(mark) = rest.find(MARK) {
        let (head, data) = rest.split_at(mark + MARK.len());
        kept += head;
        rest = data;
        let near = head.floor_char_boundary(mark.saturating_sub(MAX_TYPE_BYTES));
        let Some(scheme) = head[near..].rfind("data:") else {
            continue;
        };
        let is_delimited = head[..near + scheme].ends_with(['"', '\'', '(']);
        let (digits, after) = split_data(data, is_delimited);
        rest = after;
        // Anything else is a font or a script, or is broken, and so shows nothing.
        match BASE64.decode(digits) {
            Ok(bytes) if bytes.starts_with(b"%PDF-") => {
                embedded.attachment("inline.pdf", &bytes)?;
            }
            Ok(bytes) if imagesize::blob_size(&bytes).is_ok() => embedded.picture(&bytes)?,
            _ => {}
        }
    }
    Ok(kept + rest)
}

/// The base64 digits at the start of `text`, and what follows them.
///
/// Between quotes or parentheses, the data may be wrapped over lines.
fn split_data(text: &str, is_delimited: bool) -> (String, &str) {
    if is_delimited
        && let (digits, rest) = scan(text, true)
        && rest.starts_with(['"', '\'', ')'])
    {
        return (digits, rest);
    }
    scan(text, false)
}

fn scan(mut rest: &str, skips_white_space: bool) -> (String, &str) {
    let mut digits = String::new();
    while let Some(next) = rest.chars().next() {
        let is_next = |(escape, _): &&(&str, &str)| {
            let start = rest.get(..escape.len());
            start.is_some_and(|start| start.eq_ignore_ascii_case(escape))
        };
        let (written, meant) = match next {
            'A'..='Z' | 'a'..='z' | '0'..='9' | '+' | '/' => (&rest[..1], &rest[..1]),
            '=' => ("=", ""),
            ' ' | '\t' | '\n' if skips_white_space => (" ", ""),
            _ => match ESCAPES.iter().find(is_next) {
                Some(&escape) => escape,
                None => break,
            },
        };
        digits += meant;
        rest = &rest[written.len()..];
    }
    (digits, rest)
}
