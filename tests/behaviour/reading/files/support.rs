use std::io::{Cursor, Write};

use flate2::write::DeflateEncoder;
use rawzip::{CompressionMethod, ZipArchiveWriter};
use repair_core::{Document, OpenError, OpenErrorKind, OpenOptions};

pub fn open(name: &str, bytes: impl AsRef<[u8]>) -> Result<Document, OpenError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    Document::open_with(folder.path().join(name), &OpenOptions::new().without_ocr())
}

/// The text of a file that is read in full.
#[track_caller]
pub fn text(name: &str, bytes: impl AsRef<[u8]>) -> String {
    let document = open(name, bytes).unwrap();
    assert_eq!(unread(&document), "");
    document.text().unwrap().into()
}

pub fn unread(document: &Document) -> String {
    let causes: Vec<_> = document.unread().map(|it| it.cause.as_str()).collect();
    causes.join("\n")
}

#[track_caller]
pub fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, kind: OpenErrorKind, words: &str) {
    let error = open(name, bytes).unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    let message = error.to_string();
    assert!(message.contains(name) && message.contains(words), "{error}");
}

/// A file of `cases/`, or one of `samples/`, which were saved by `LibreOffice`.
pub fn fixture(path: &str) -> Vec<u8> {
    std::fs::read(format!(
        "{}/reading/files/{path}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

pub fn collapsed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn zip(parts: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = ZipArchiveWriter::new(Vec::new());
    for (name, bytes) in parts {
        let file = archive.new_file(name.as_ref());
        let (mut entry, config) = file
            .compression_method(CompressionMethod::DEFLATE)
            .start()
            .unwrap();
        let mut writer = config.wrap(DeflateEncoder::new(&mut entry, flate2::Compression::fast()));
        writer.write_all(bytes.as_ref()).unwrap();
        let (encoder, descriptor) = writer.finish().unwrap();
        encoder.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap()
}

pub fn compound(streams: &[(&str, &[u8])]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    for (path, bytes) in streams {
        if let Some((storage, _)) = path.rsplit_once('/') {
            file.create_storage_all(storage).unwrap();
        }
        file.create_stream(path).unwrap().write_all(bytes).unwrap();
    }
    file.into_inner().into_inner()
}

/// An element in which each of these prefixes is declared.
pub fn xml(root: &str, content: &str) -> String {
    let prefixes = "a draw fo form mc office r style table text w wp x xlink".split(' ');
    let declared: Vec<_> = prefixes
        .map(|it| format!("xmlns:{it}='urn:{it}'"))
        .collect();
    format!("<{root} {}>{content}</{root}>", declared.join(" "))
}

/// Relationships to parts, each of which has its name for its id. What stands before a `-` is its kind.
pub fn links(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let link = |name: &str| {
        let kind = name.split('-').next().unwrap();
        format!("<Relationship Id='{name}' Type='urn/{kind}' Target='{name}'/>")
    };
    let links: Vec<_> = names.into_iter().map(|name| link(name.as_ref())).collect();
    xml("Relationships", &links.concat())
}

/// A package of Office Open XML whose main part is linked to all the others.
pub fn package(main: &str, others: &[(&str, &[u8])]) -> Vec<u8> {
    let own_links = links(others.iter().map(|(name, _)| name));
    let root_links = links(["officeDocument"]);
    let parts = [
        ("_rels/.rels", root_links.as_bytes()),
        ("officeDocument", main.as_bytes()),
        ("_rels/officeDocument.rels", own_links.as_bytes()),
    ];
    zip(&[&parts, others].concat())
}

pub fn docx(body: &str, others: &[(&str, &[u8])]) -> Vec<u8> {
    package(
        &xml("w:document", &format!("<w:body>{body}</w:body>")),
        others,
    )
}

pub fn odf(styles: &str, kind: &str, body: &str) -> Vec<u8> {
    let content = format!(
        "<office:automatic-styles>{styles}</office:automatic-styles>\
         <office:body><office:{kind}>{body}</office:{kind}></office:body>"
    );
    zip(&[("content.xml", xml("office:document-content", &content))])
}
