//! The lines of a labels file, as people save it.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Error, Labelled};
use crate::issue::printable;

pub(crate) struct LabelsFile {
    path: PathBuf,
    text: String,
}

/// A line that is not blank.
pub(crate) struct Line<'a> {
    path: &'a Path,
    pub number: usize,
    pub text: &'a str,
}

impl LabelsFile {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let bytes = fs::read(path)
            .map_err(|error| Error::new(format!("cannot read {}: {error}", name(path))))?;
        #[cfg(feature = "pdf")]
        let bytes = match encoding_rs::UTF_8.decode(&bytes) {
            (text, _, false) => text.into_owned().into_bytes(),
            (_, _, true) => bytes,
        };
        let text = String::from_utf8(bytes).map_err(|error| {
            let read = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let number = read.split(|&byte| byte == b'\n').count();
            let why = "it is in another encoding: save the file as UTF-8";
            bad_line(path, number, why)
        })?;
        let path = path.to_owned();
        Ok(Self { path, text })
    }

    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let lines = (1..).zip(self.text.lines()).map(|(number, text)| Line {
            path: &self.path,
            number,
            // Files that were joined have a byte order mark at each seam.
            text: text.trim_start_matches('\u{feff}'),
        });
        lines.filter(|line| !line.text.trim().is_empty())
    }
}

impl Line<'_> {
    pub fn labelled(&self) -> Result<Labelled, Error> {
        let folder = self.path.parent().unwrap_or(self.path);
        Labelled::from_line(self.text, self.number, folder).map_err(|why| self.error(&why))
    }

    pub fn error(&self, why: &str) -> Error {
        bad_line(self.path, self.number, why)
    }
}

fn bad_line(path: &Path, number: usize, why: &str) -> Error {
    Error::new(format!("{}, line {number}: {why}", name(path)))
}

fn name(path: &Path) -> String {
    printable(&path.to_string_lossy()).into_owned()
}
