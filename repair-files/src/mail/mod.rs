//! Mail as a mail program shows it: the main headers, the body, and then each attachment.

pub(crate) mod eml;
mod html;
pub(crate) mod msg;

use encoding_rs::Encoding;

use crate::embedded::Embedded;
use crate::file::Section;
use crate::flow::Flow;
use crate::{FileError, FileFormat, text};

/// The message that is being read.
struct Mail<'a> {
    headers: Flow,
    body: Flow,
    embedded: Embedded<'a>,
}

impl<'a> Mail<'a> {
    fn new(embedded: Embedded<'a>) -> Self {
        Self {
            headers: Flow::default(),
            body: Flow::default(),
            embedded,
        }
    }

    fn header(&mut self, name: &str, value: &str) {
        let words: Vec<_> = value.split_whitespace().collect();
        if !words.is_empty() {
            self.headers.push(&format!("{name}: {}\n", words.join(" ")));
        }
    }

    fn plain_body(&mut self, text: &str) -> Result<(), FileError> {
        let text = text::take_out_data(text, &mut self.embedded)?;
        self.body.append(text.as_str().into());
        Ok(())
    }

    fn html_body(&mut self, html: &str) -> Result<(), FileError> {
        let flow = html::read(html, &mut self.embedded)?;
        self.body.append(flow);
        Ok(())
    }

    /// `charset` is the encoding that the message declares for an attached text.
    fn attach(
        &mut self,
        name: Option<&str>,
        bytes: &[u8],
        charset: Option<&'static Encoding>,
    ) -> Result<(), FileError> {
        if let FileFormat::Picture(_) = FileFormat::of(bytes, "") {
            return self.embedded.picture(bytes);
        }
        self.header("Attachment", name.unwrap_or_default());
        let name = name.unwrap_or("unnamed");
        // Mail programs declare a charset for attached mail and RTF too, which have their own.
        let charset = charset.filter(|_| FileFormat::of(bytes, name) == FileFormat::Text);
        match charset.map(|charset| charset.decode(bytes)) {
            // The byte order mark overrides whatever encoding the text itself declares.
            Some((text, _, false)) if text.as_bytes() != bytes && !text.contains('\0') => {
                let marked = format!("\u{feff}{text}");
                self.embedded.attachment(name, marked.as_bytes())
            }
            _ => self.embedded.attachment(name, bytes),
        }
    }

    fn finish(mut self) -> Vec<Box<dyn Section>> {
        self.headers.append(self.body);
        self.embedded.after([self.headers.finish()])
    }
}

fn mailbox(name: Option<&str>, address: Option<&str>) -> String {
    match (name, address) {
        (Some(name), Some(address)) if name != address => format!("{name} <{address}>"),
        _ => name.or(address).unwrap_or_default().to_owned(),
    }
}
