//! The parts of a ZIP archive, and the links between them.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Display;
use std::io::Read;

use flate2::bufread::DeflateDecoder;
use rawzip::{CompressionMethod, ZipArchive, ZipArchiveEntryWayfinder, ZipSliceArchive};

use super::xml::{self, Element};
use crate::FileError;
use crate::budget::Budget;
use crate::embedded::Embedded;

/// What a tag or an attribute counts towards the unpacked size, for its node in the parsed tree.
const NODE_BYTES: u64 = 32;

pub(super) struct Package<'a> {
    archive: ZipSliceArchive<&'a [u8]>,
    /// By their names in lower case.
    parts: HashMap<String, PackedPart>,
    pictures_read: RefCell<HashSet<String>>,
    budget: &'a Budget,
}

struct PackedPart {
    position: ZipArchiveEntryWayfinder,
    method: CompressionMethod,
    size: u64,
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8], budget: &'a Budget) -> Result<Self, FileError> {
        let archive = ZipArchive::from_slice(bytes).map_err(broken)?;
        let mut parts = HashMap::new();
        let mut entries = archive.entries();
        while let Some(entry) = entries.next_entry().map_err(broken)? {
            let name = String::from_utf8_lossy(entry.file_path().as_ref()).replace('\\', "/");
            let part = PackedPart {
                position: entry.wayfinder(),
                method: entry.compression_method(),
                size: entry.uncompressed_size_hint(),
            };
            parts.insert(name.to_lowercase(), part);
        }
        Ok(Self {
            archive,
            parts,
            pictures_read: RefCell::default(),
            budget,
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.parts.contains_key(&name.to_lowercase())
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>, FileError> {
        self.budget.check_time()?;
        let part = self.parts.get(&name.to_lowercase());
        let part = part.ok_or_else(|| FileError::broken(&format!("it lacks its part {name:?}")))?;
        self.budget.spend(part.size)?;
        let entry = self.archive.get_entry(part.position).map_err(broken)?;
        let unpacked: Box<dyn Read> = match part.method {
            CompressionMethod::STORE => Box::new(entry.data()),
            _ => Box::new(DeflateDecoder::new(entry.data())),
        };
        // One byte more than it claims is enough to fail the check of its size.
        let mut checked = entry.verifying_reader(unpacked.take(part.size.saturating_add(1)));
        let mut bytes = Vec::new();
        checked.read_to_end(&mut bytes).map_err(broken)?;
        Ok(bytes)
    }

    /// The text of a part, whose tree has been counted against the limit.
    pub fn xml(&self, name: &str) -> Result<String, FileError> {
        let bytes = self.read(name)?;
        let nodes = bytes.iter().filter(|byte| matches!(byte, b'<' | b'='));
        self.budget.spend(nodes.count() as u64 * NODE_BYTES)?;
        match encoding_rs::UTF_8.decode(&bytes) {
            (text, _, false) => Ok(text.into_owned()),
            _ => Err(FileError::broken(&format!(
                "its part {name:?} is not in Unicode"
            ))),
        }
    }

    /// The same for a part that need not be there. An empty element stands in for it.
    pub fn optional_xml(&self, name: Option<&str>) -> Result<String, FileError> {
        match name.filter(|name| self.has(name)) {
            Some(name) => self.xml(name),
            None => Ok("<none/>".to_owned()),
        }
    }

    /// Hands a picture over for OCR, once. One that the archive lacks shows nothing.
    pub fn picture(&self, name: &str, embedded: &mut Embedded<'_>) -> Result<(), FileError> {
        if self.has(name) && self.pictures_read.borrow_mut().insert(name.to_owned()) {
            embedded.picture(&self.read(name)?)?;
        }
        Ok(())
    }

    /// The relationships of a part, or for `""` those of the package. External ones are left out.
    pub fn links(&self, part: &str) -> Result<Links, FileError> {
        let (folder, name) = part.rsplit_once('/').unwrap_or(("", part));
        let text = self.optional_xml(Some(&resolve(folder, &format!("_rels/{name}.rels"))))?;
        let tree = xml::parse(&text)?;
        let links = tree.root().all_below("Relationship");
        let internal = links.filter(|link| link.attr("TargetMode") != Some("External"));
        let links = internal.filter_map(|link| {
            let kind = link.attr("Type")?.rsplit('/').next()?.to_owned();
            let part = resolve(folder, link.attr("Target")?);
            Some((link.attr("Id")?.to_owned(), Link { kind, part }))
        });
        Ok(Links(links.collect()))
    }
}

/// The parts that one part refers to, by the id of each relationship.
pub(super) struct Links(BTreeMap<String, Link>);

struct Link {
    kind: String,
    part: String,
}

impl Links {
    /// The part that this attribute of an element names.
    pub fn named_by(&self, element: xml::Xml<'_>, attribute: &str) -> Option<&str> {
        // A VML shape has an `id` of its own, in no namespace.
        let mut ids = element
            .attributes()
            .filter(|it| it.name() == attribute && it.namespace().is_some());
        Some(&ids.find_map(|id| self.0.get(id.value()))?.part)
    }

    pub fn of_kind(&self, kind: &str) -> Option<&str> {
        Some(&self.0.values().find(|link| link.kind == kind)?.part)
    }
}

/// The name of the part that `target` means, seen from `folder`.
pub(super) fn resolve(folder: &str, target: &str) -> String {
    let folder = if target.starts_with('/') { "" } else { folder };
    let mut path = Vec::new();
    for segment in folder.split('/').chain(target.split('/')) {
        match segment {
            "" | "." => {}
            ".." => _ = path.pop(),
            _ => path.push(segment),
        }
    }
    path.join("/")
}

fn broken(cause: impl Display) -> FileError {
    FileError::broken(&format!("its ZIP archive is cut off or damaged ({cause})"))
}
