//! Internet mail with MIME parts.

use std::borrow::Cow;
use std::collections::HashSet;

use encoding_rs::Encoding;
use mail_parser::decoders::base64::base64_decode;
use mail_parser::decoders::quoted_printable::quoted_printable_decode;
use mail_parser::{Address, MessageParser, MessagePart, MimeHeaders, PartType};

use super::{Mail, mailbox};
use crate::embedded::Embedded;
use crate::file::Section;
use crate::{FileError, text};

/// The parser nests messages without a limit, and each level needs a `Content-Type`.
const MAX_TYPED_PARTS: usize = 10_000;
/// About what the parser takes for a header or a part, each of which has a line or more.
const BYTES_PER_LINE: u64 = 128;

pub(crate) fn open(
    bytes: &[u8],
    embedded: Embedded<'_>,
) -> Result<Vec<Box<dyn Section>>, FileError> {
    check_size(bytes, &embedded)?;
    let message = MessageParser::default().parse(bytes);
    let message = message.ok_or_else(|| FileError::broken("it has no mail headers"))?;

    let mut mail = Mail::new(embedded);
    mail.header("From", &mailboxes(message.from()));
    mail.header("To", &mailboxes(message.to()));
    mail.header("Cc", &mailboxes(message.cc()));
    mail.header("Date", message.header_raw("Date").unwrap_or_default());
    mail.header("Subject", message.subject().unwrap_or_default());
    if message.parts.iter().any(|part| part.is_encoding_problem) {
        mail.embedded
            .unread("a part of the mail is damaged or cut off");
    }

    // Of two alternatives, this list has the HTML, which is the one that a mail program shows.
    let shown: HashSet<_> = message.html_body.iter().collect();
    let attached = message.attachments.iter().filter(|id| !shown.contains(id));
    for id in message.html_body.iter().chain(attached) {
        let Some(part) = message.part(*id).filter(|part| !is_signature(part)) else {
            continue;
        };
        let Some(content) = content(part, bytes) else {
            mail.embedded
                .unread("a part of the mail is damaged or cut off");
            continue;
        };
        match &part.body {
            PartType::Html(_) if shown.contains(id) => {
                let charset = charset(part).or_else(|| text::declared_encoding(&content));
                let html = text::decode(&content, charset, &mut mail.embedded);
                mail.html_body(&html)?;
            }
            PartType::Text(_) if shown.contains(id) => {
                let text = text::decode(&content, charset(part), &mut mail.embedded);
                mail.plain_body(&unwrapped(text, part))?;
            }
            PartType::Message(_) => mail.embedded.attachment("message.eml", &content)?,
            PartType::Text(_) | PartType::Html(_) => {
                mail.attach(part.attachment_name(), &content, charset(part))?;
            }
            _ => mail.attach(part.attachment_name(), &content, None)?,
        }
    }
    Ok(mail.finish())
}

fn check_size(bytes: &[u8], embedded: &Embedded<'_>) -> Result<(), FileError> {
    let lines = || bytes.split(|&byte| byte == b'\n');
    embedded
        .budget
        .spend(lines().count() as u64 * BYTES_PER_LINE)?;
    let names = lines().filter_map(|line| line.trim_ascii_start().first_chunk::<12>());
    let types = names.filter(|name| name.eq_ignore_ascii_case(b"content-type"));
    if types.count() > MAX_TYPED_PARTS {
        let message = format!("it has more than {MAX_TYPED_PARTS} parts");
        return Err(FileError::too_large(message));
    }
    Ok(())
}

fn mailboxes(field: Option<&Address<'_>>) -> String {
    let all = field.into_iter().flat_map(Address::iter);
    let all: Vec<_> = all.map(|one| mailbox(one.name(), one.address())).collect();
    all.join(", ")
}

/// The part's bytes. The parser's own text has lost whatever was not in the declared charset.
fn content<'a>(part: &MessagePart<'_>, message: &'a [u8]) -> Option<Cow<'a, [u8]>> {
    let raw = message.get(part.offset_body as usize..part.offset_end as usize)?;
    // The parser takes a part that is cut off for plain text, so the header is asked.
    let encoding = part.content_transfer_encoding().unwrap_or_default();
    match &*encoding.to_ascii_lowercase() {
        "quoted-printable" => quoted_printable_decode(raw).map(Cow::Owned),
        "base64" => base64_decode(raw).map(Cow::Owned),
        _ => Some(raw.into()),
    }
}

fn parameter<'a>(part: &'a MessagePart<'_>, name: &str) -> Option<&'a str> {
    part.content_type()?.attribute(name)
}

fn charset(part: &MessagePart<'_>) -> Option<&'static Encoding> {
    Encoding::for_label_no_replacement(parameter(part, "charset")?.as_bytes())
}

/// Joins the lines that `format=flowed` has wrapped, which end in a space.
fn unwrapped(text: String, part: &MessagePart<'_>) -> String {
    let has = |name, value| parameter(part, name).is_some_and(|it| it.eq_ignore_ascii_case(value));
    if !has("format", "flowed") {
        return text;
    }
    let joint = if has("delsp", "yes") { "" } else { " " };
    text.replace("\n-- \n", "\n--\n").replace(" \n", joint)
}

/// A mail program shows a signature as a seal, and not as an attachment.
fn is_signature(part: &MessagePart<'_>) -> bool {
    let subtype = part.content_type().and_then(|kind| kind.subtype());
    matches!(
        subtype,
        Some("pkcs7-signature" | "x-pkcs7-signature" | "pgp-signature")
    )
}
