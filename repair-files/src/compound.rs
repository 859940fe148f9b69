//! Microsoft's compound files, which hold XLS workbooks and Outlook's messages.

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use cfb::CompoundFile;

use crate::budget::Budget;
use crate::embedded::Embedded;
use crate::file::Section;
use crate::mail::msg;
use crate::office::xls;
use crate::{FileError, FileErrorKind};

pub(crate) fn open(
    bytes: &[u8],
    embedded: Embedded<'_>,
) -> Result<Vec<Box<dyn Section>>, FileError> {
    let mut compound = Compound {
        file: CompoundFile::open(Cursor::new(bytes)).map_err(broken)?,
        budget: embedded.budget,
    };
    if let Some(workbook) = compound.read(Path::new("Workbook"))? {
        return xls::open(&workbook, embedded);
    }
    if compound.has(Path::new(msg::PROPERTIES)) {
        return msg::open(compound, embedded);
    }
    if compound.has(Path::new("EncryptedPackage")) {
        return Err(crate::office::encrypted());
    }
    let message = "it is in an old Office format, such as DOC or Excel 95: save it as DOCX or XLSX";
    Err(FileError::new(FileErrorKind::Unsupported, message))
}

pub(crate) struct Compound<'a> {
    file: CompoundFile<Cursor<&'a [u8]>>,
    budget: &'a Budget,
}

impl Compound<'_> {
    pub fn has(&self, stream: &Path) -> bool {
        self.file.is_stream(stream)
    }

    pub fn read(&mut self, stream: &Path) -> Result<Option<Vec<u8>>, FileError> {
        if !self.has(stream) {
            return Ok(None);
        }
        self.budget.check_time()?;
        let mut stream = self.file.open_stream(stream).map_err(broken)?;
        self.budget.spend(stream.len())?;
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).map_err(broken)?;
        Ok(Some(bytes))
    }

    /// The storages in `parent` whose names have this prefix, in order.
    pub fn storages(&self, parent: &Path, prefix: &str) -> Vec<PathBuf> {
        let entries = self.file.read_storage(parent).into_iter().flatten();
        let storages =
            entries.filter(|entry| entry.is_storage() && entry.name().starts_with(prefix));
        storages.map(|entry| entry.path().to_owned()).collect()
    }
}

#[expect(clippy::needless_pass_by_value, reason = "for `map_err`")]
fn broken(cause: io::Error) -> FileError {
    FileError::broken(&format!("it is cut off or damaged ({cause})"))
}
