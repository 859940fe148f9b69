//! The documents that wait for the next round, in a file that the system removes however the
//! process ends.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek};
use std::path::Path;

use serde_json::Deserializer;

use crate::journal::DocumentIdentity;
use crate::message::Document;

pub(super) struct DocumentSpool {
    file: BufWriter<File>,
    pub count: usize,
}

impl DocumentSpool {
    pub fn new(folder: &Path) -> io::Result<Self> {
        Ok(Self {
            file: BufWriter::new(tempfile::tempfile_in(folder)?),
            count: 0,
        })
    }

    pub fn add(&mut self, identity: DocumentIdentity, document: &Document) -> io::Result<()> {
        self.count += 1;
        Ok(serde_json::to_writer(
            &mut self.file,
            &(identity, document),
        )?)
    }

    pub fn into_documents(
        self,
    ) -> io::Result<impl Iterator<Item = io::Result<(DocumentIdentity, Document)>>> {
        let mut file = self.file.into_inner()?;
        file.rewind()?;
        let documents = Deserializer::from_reader(BufReader::new(file)).into_iter();
        Ok(documents.map(|document| Ok(document?)))
    }
}
