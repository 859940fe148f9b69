//! Documents and workbooks of Microsoft Office and `OpenDocument`.

mod docx;
mod drawing;
mod font;
mod numbering;
mod odf;
mod package;
pub(crate) mod rtf;
mod sheet;
pub(crate) mod xls;
mod xlsx;
mod xml;

pub(crate) use font::Font;

use crate::embedded::Embedded;
use crate::file::Section;
use crate::{FileError, FileErrorKind};
use package::Package;
use xml::Element;

/// Opens any of the formats that are a ZIP archive of XML.
pub(crate) fn open_zip(
    bytes: &[u8],
    embedded: Embedded<'_>,
) -> Result<Vec<Box<dyn Section>>, FileError> {
    let package = Package::open(bytes, embedded.budget)?;
    if package.has(odf::CONTENT) {
        return odf::open(&package, embedded);
    }
    let links = package.links("")?;
    let Some(main) = links.of_kind("officeDocument") else {
        return Err(unsupported("a ZIP archive: unpack it"));
    };
    let text = package.xml(main)?;
    let tree = xml::parse(&text)?;
    let root = tree.root_element();
    let links = package.links(main)?;
    match root.name() {
        "document" => docx::open(root, &links, &package, embedded),
        "workbook" => xlsx::open(root, &links, &package, embedded),
        _ => Err(unsupported("a presentation or a drawing: save it as PDF")),
    }
}

/// A checkbox or a radio button.
pub(crate) fn tick(is_ticked: bool) -> &'static str {
    if is_ticked { "☒" } else { "☐" }
}

pub(crate) fn encrypted() -> FileError {
    let message =
        "it is encrypted, and only a PDF can be opened with a password: save it without one";
    FileError::new(FileErrorKind::Encrypted, message)
}

fn unsupported(what: &str) -> FileError {
    FileError::new(FileErrorKind::Unsupported, format!("it is {what}"))
}
