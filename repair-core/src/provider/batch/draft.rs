//! A batch that is being put together. Its text is on disk, since it may have hundreds of megabytes.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::BatchApi;
use super::protocol::BatchProtocol;
use crate::provider::client::ApiPath;
use crate::provider::random;

/// More than one request's id and path, and the envelope or the form around a whole batch.
pub(super) const MAX_FRAMING_BYTES: u64 = 1 << 10;

/// Requests to one path of one model, within the provider's limits.
///
/// A request's id is the batch's name and its position, so any one result shows whose batch it is.
pub(crate) struct DraftBatch {
    protocol: &'static BatchProtocol,
    name: String,
    path: ApiPath,
    text: DraftText,
    /// Where each request's body is in the text.
    bodies: Vec<Range<u64>>,
    bytes: u64,
}

/// A file with no name, which the system removes however the process ends.
#[derive(Clone)]
pub(super) struct DraftText(Arc<Mutex<File>>);

impl DraftBatch {
    pub fn new(api: &BatchApi, path: ApiPath, folder: &Path) -> io::Result<Self> {
        Ok(Self {
            protocol: api.protocol,
            name: format!("{:016x}", random()),
            path,
            text: DraftText(Arc::new(Mutex::new(tempfile::tempfile_in(folder)?))),
            bodies: Vec::new(),
            bytes: 0,
        })
    }

    /// The position of the request with this id, if it is of the batch with this name.
    pub fn position(name: &str, request_id: &str) -> Option<usize> {
        let position = request_id.strip_prefix(name)?.strip_prefix('-')?;
        position.parse().ok()
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn path(&self) -> &ApiPath {
        &self.path
    }

    pub fn has_room_for(&self, body: &str) -> bool {
        self.bodies.len() < self.protocol.max_requests
            && self.bytes + body.len() as u64 + MAX_FRAMING_BYTES <= self.protocol.max_bytes
    }

    pub fn add(&mut self, body: &str) -> io::Result<()> {
        let id = format!("{}-{}", self.name, self.bodies.len());
        let mut entry = (self.protocol.opening)(&id, &self.path);
        if !self.bodies.is_empty() {
            entry.insert_str(0, self.protocol.separator);
        }
        let start = self.bytes + entry.len() as u64;
        // A reply that is sent back keeps its white space, and a request must stay on one line.
        entry += &body.replace(['\n', '\r'], " ");
        entry += "}";
        self.text.write(self.bytes, entry.as_bytes())?;
        self.bodies.push(start..start + body.len() as u64);
        self.bytes += entry.len() as u64;
        Ok(())
    }

    /// The body of the request at this position.
    pub fn body(&self, position: usize) -> io::Result<String> {
        let bytes = self.text.read(self.bodies[position].clone())?;
        String::from_utf8(bytes).map_err(io::Error::other)
    }

    /// The text of all requests, and its length.
    pub(super) fn text(&self) -> (DraftText, u64) {
        (self.text.clone(), self.bytes)
    }
}

impl DraftText {
    pub fn read(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let length = usize::try_from(range.end - range.start).map_err(io::Error::other)?;
        let mut bytes = vec![0; length];
        file.seek(SeekFrom::Start(range.start))?;
        file.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn write(&self, at: u64, bytes: &[u8]) -> io::Result<()> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(at))?;
        file.write_all(bytes)
    }
}
