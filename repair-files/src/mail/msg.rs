//! Outlook's messages: MAPI properties in a compound file, as in MS-OXMSG.

use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_16LE};
use mail_parser::DateTime;

use super::{Mail, mailbox};
use crate::compound::Compound;
use crate::embedded::Embedded;
use crate::file::Section;
use crate::office::rtf;
use crate::{FileError, text};

pub(crate) const PROPERTIES: &str = "__properties_version1.0";

const SUBJECT: u16 = 0x0037;
const SENT_AT: u16 = 0x0039;
const RECIPIENT_TYPE: u16 = 0x0c15;
const SENDER_NAME: u16 = 0x0c1a;
const SENDER_ADDRESS: u16 = 0x0c1f;
const DISPLAY_CC: u16 = 0x0e03;
const DISPLAY_TO: u16 = 0x0e04;
const PLAIN_BODY: u16 = 0x1000;
const RTF_BODY: u16 = 0x1009;
const HTML_BODY: u16 = 0x1013;
const DISPLAY_NAME: u16 = 0x3001;
const ADDRESS: u16 = 0x3003;
const ATTACHED_DATA: u16 = 0x3701;
const SHORT_FILE_NAME: u16 = 0x3704;
const FILE_NAME: u16 = 0x3707;
const SMTP_ADDRESS: u16 = 0x39fe;
const INTERNET_CODE_PAGE: u16 = 0x3fde;
const MESSAGE_CODE_PAGE: u16 = 0x3ffd;
const SENDER_SMTP_ADDRESS: u16 = 0x5d01;

const TYPE_OBJECT: u16 = 0x000d;
const TYPE_BYTE_STRING: u16 = 0x001e;
const TYPE_UNICODE: u16 = 0x001f;
const TYPE_BINARY: u16 = 0x0102;

/// The bytes before the fixed-size properties of each kind of object.
const MESSAGE_HEADER: usize = 32;
const ATTACHED_MESSAGE_HEADER: usize = 24;
const RECIPIENT_HEADER: usize = 8;

pub(crate) fn open<'a>(
    file: Compound<'a>,
    embedded: Embedded<'a>,
) -> Result<Vec<Box<dyn Section>>, FileError> {
    let mut reader = MsgReader {
        file,
        mail: Mail::new(embedded),
        encoding: None,
    };
    reader.message(Path::new("/"), MESSAGE_HEADER)?;
    Ok(reader.mail.finish())
}

struct MsgReader<'a> {
    file: Compound<'a>,
    mail: Mail<'a>,
    /// The encoding of the message's strings that are not in Unicode.
    encoding: Option<&'static Encoding>,
}

impl MsgReader<'_> {
    fn message(&mut self, message: &Path, header_bytes: usize) -> Result<(), FileError> {
        let numbers = self.numbers(message, header_bytes)?;
        self.encoding = numbers.encoding(MESSAGE_CODE_PAGE);

        let name = self.string(message, &[SENDER_NAME])?;
        let address = self.string(message, &[SENDER_SMTP_ADDRESS, SENDER_ADDRESS])?;
        self.mail.header(
            "From",
            &internet_mailbox(name.as_deref(), address.as_deref()),
        );
        for (header, kind, summary) in [("To", 1, DISPLAY_TO), ("Cc", 2, DISPLAY_CC)] {
            let mut recipients = self.recipients(message, kind)?;
            if recipients.is_empty() {
                recipients.extend(self.string(message, &[summary])?);
            }
            self.mail.header(header, &recipients.join(", "));
        }
        self.mail
            .header("Date", &numbers.date(SENT_AT).unwrap_or_default());
        let subject = self.string(message, &[SUBJECT])?;
        self.mail.header("Subject", &subject.unwrap_or_default());

        self.body(message, numbers.encoding(INTERNET_CODE_PAGE))?;
        for attachment in self.file.storages(message, "__attach_version1.0_") {
            self.attachment(&attachment)?;
        }
        Ok(())
    }

    fn recipients(&mut self, message: &Path, kind: u32) -> Result<Vec<String>, FileError> {
        let mut recipients = Vec::new();
        for recipient in self.file.storages(message, "__recip_version1.0_") {
            if self
                .numbers(&recipient, RECIPIENT_HEADER)?
                .integer(RECIPIENT_TYPE)
                == Some(kind)
            {
                let name = self.string(&recipient, &[DISPLAY_NAME])?;
                let address = self.string(&recipient, &[SMTP_ADDRESS, ADDRESS])?;
                recipients.push(internet_mailbox(name.as_deref(), address.as_deref()));
            }
        }
        Ok(recipients)
    }

    /// Outlook shows the richest body that the message has.
    fn body(
        &mut self,
        message: &Path,
        charset: Option<&'static Encoding>,
    ) -> Result<(), FileError> {
        if let Some(bytes) = self.file.read(&stream(message, HTML_BODY, TYPE_BINARY))? {
            let charset = charset.or_else(|| text::declared_encoding(&bytes));
            let html = text::decode(&bytes, charset, &mut self.mail.embedded);
            return self.mail.html_body(&html);
        }
        if let Some(html) = self.string(message, &[HTML_BODY])? {
            return self.mail.html_body(&html);
        }
        if let Some(packed) = self.file.read(&stream(message, RTF_BODY, TYPE_BINARY))? {
            let content = rtf::read(&self.unpack_rtf(&packed)?, &mut self.mail.embedded)?;
            return if content.is_html {
                self.mail.html_body(&content.text)
            } else {
                self.mail.plain_body(&content.text)
            };
        }
        let text = self.string(message, &[PLAIN_BODY])?;
        self.mail.plain_body(&text.unwrap_or_default())
    }

    fn unpack_rtf(&self, packed: &[u8]) -> Result<Vec<u8>, FileError> {
        /// Two bytes of the format stand for 17 at most.
        const MAX_RATIO: u64 = 9;
        let broken = || FileError::broken("its body cannot be unpacked");
        let (header, data) = packed.split_first_chunk::<16>().ok_or_else(broken)?;
        if &header[8..12] == b"MELA" {
            return Ok(data.to_vec());
        }
        // The decompressor allocates the size that the header claims.
        let claimed = u32::from_le_bytes([header[4], header[5], header[6], header[7]]);
        let possible = data.len() as u64 * MAX_RATIO;
        self.mail
            .embedded
            .budget
            .spend(possible.max(claimed.into()))?;
        let rtf = compressed_rtf::decompress_rtf(packed).map_err(|_| broken())?;
        // It gives each byte as the character of that number.
        Ok(rtf.chars().filter_map(|c| u8::try_from(c).ok()).collect())
    }

    fn attachment(&mut self, attachment: &Path) -> Result<(), FileError> {
        let name = self.string(attachment, &[FILE_NAME, SHORT_FILE_NAME, DISPLAY_NAME])?;
        if let Some(bytes) = self
            .file
            .read(&stream(attachment, ATTACHED_DATA, TYPE_BINARY))?
        {
            return self.mail.attach(name.as_deref(), &bytes, None);
        }
        let message = stream(attachment, ATTACHED_DATA, TYPE_OBJECT);
        if !self.file.has(&message.join(PROPERTIES)) {
            let name = name.unwrap_or_default();
            let cause = format!("the attachment {name:?} is a link or an embedded object");
            self.mail.embedded.unread(&cause);
            return Ok(());
        }
        // Each level of attached messages adds two storages to the path.
        let mut budget = self.mail.embedded.budget.clone();
        for _ in 0..message.components().count() / 2 {
            budget = budget.nested()?;
        }
        // The attached message follows the text so far, under its own headers.
        self.mail
            .headers
            .append(std::mem::take(&mut self.mail.body));
        self.message(&message, ATTACHED_MESSAGE_HEADER)
    }

    /// The first of these properties that the object has.
    fn string(&mut self, object: &Path, ids: &[u16]) -> Result<Option<String>, FileError> {
        for &id in ids {
            for (kind, encoding) in [
                (TYPE_UNICODE, Some(UTF_16LE)),
                (TYPE_BYTE_STRING, self.encoding),
            ] {
                if let Some(bytes) = self.file.read(&stream(object, id, kind))? {
                    let text = text::decode(&bytes, encoding, &mut self.mail.embedded);
                    return Ok(Some(text.trim_end_matches('\0').to_owned()));
                }
            }
        }
        Ok(None)
    }

    fn numbers(
        &mut self,
        object: &Path,
        header_bytes: usize,
    ) -> Result<FixedProperties, FileError> {
        let bytes = self
            .file
            .read(&object.join(PROPERTIES))?
            .unwrap_or_default();
        let entries = bytes.get(header_bytes..).unwrap_or_default();
        Ok(FixedProperties(entries.as_chunks().0.to_vec()))
    }
}

/// Each entry has a type and an id of two bytes each, four bytes of flags, and the value.
struct FixedProperties(Vec<[u8; 16]>);

impl FixedProperties {
    fn value<const N: usize>(&self, id: u16) -> Option<[u8; N]> {
        let entry = self
            .0
            .iter()
            .find(|entry| entry[2..4] == id.to_le_bytes())?;
        entry[8..].first_chunk().copied()
    }

    fn integer(&self, id: u16) -> Option<u32> {
        self.value(id).map(u32::from_le_bytes)
    }

    fn encoding(&self, id: u16) -> Option<&'static Encoding> {
        codepage::to_encoding_no_replacement(self.integer(id)?.try_into().ok()?)
    }

    /// A time is stored in units of 100 ns since 1601, in UTC.
    fn date(&self, id: u16) -> Option<String> {
        const SECONDS_TO_1970: i64 = 11_644_473_600;
        let seconds = i64::from_le_bytes(self.value(id)?) / 10_000_000 - SECONDS_TO_1970;
        (seconds > 0).then(|| DateTime::from_timestamp(seconds).to_rfc822())
    }
}

fn stream(object: &Path, id: u16, kind: u16) -> PathBuf {
    object.join(format!("__substg1.0_{id:04X}{kind:04X}"))
}

/// Outlook does not show Exchange's own addresses, such as `/O=FIRM/CN=ANN`.
fn internet_mailbox(name: Option<&str>, address: Option<&str>) -> String {
    let name = name.filter(|name| !name.is_empty());
    mailbox(name, address.filter(|address| address.contains('@')))
}
