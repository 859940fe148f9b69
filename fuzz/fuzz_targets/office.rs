//! Reads any bytes as text, mail or an Office file, and as the content of each kind of container.

#![no_main]

use std::io::{Cursor, Write};
use std::time::Duration;

use repair_files::{File, FileLimits, FileOptions};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut limits = FileLimits::default();
    limits.unpacked_bytes = 4 << 20;
    limits.pixels = 1 << 20;
    limits.time = Duration::from_secs(2);
    let options = FileOptions::new().without_ocr().limits(limits);
    let Some((kind, content)) = bytes.split_first() else {
        return;
    };
    // libFuzzer's hook aborts on a panic, also on the thread that would have caught it.
    let _ = File::open(wrapped(*kind, content), &options).and_then(|file| file.pages());
});

/// Random bytes would seldom pass a container's checksums, or have its first bytes.
fn wrapped(kind: u8, content: &[u8]) -> Vec<u8> {
    let between = |start: &str, end: &str| [start.as_bytes(), content, end.as_bytes()].concat();
    let link = |kind: &str| format!("<Relationship Id='{kind}' Type='/{kind}' Target='{kind}'/>");
    let links = |kinds: &[&str]| format!("<a>{}</a>", kinds.iter().copied().map(link).collect::<String>());
    // The same content serves as every part, each of which reads the elements that it knows.
    let package = |main: &[u8]| {
        zip(&[
            ("_rels/.rels", links(&["officeDocument"]).as_bytes()),
            ("_rels/officeDocument.rels", links(&["styles", "numbering", "sharedStrings"]).as_bytes()),
            ("officeDocument", main),
            ("styles", &between("<a>", "</a>")),
            ("numbering", &between("<a>", "</a>")),
            ("sharedStrings", &between("<a>", "</a>")),
        ])
    };
    match kind % 9 {
        0 => between("<html>", ""),
        1 => between("{\\rtf1 ", "}"),
        2 => between("MIME-Version: 1.0\n", ""),
        3 => package(&between("<document>", "</document>")),
        4 => package(b"<workbook xmlns:r='r'><sheet r:id='styles'/></workbook>"),
        5 => zip(&[("content.xml", &between("<a>", "</a>"))]),
        6 => compound(&["Workbook"], content),
        7 => compound(&["__properties_version1.0", "__substg1.0_10090102"], content),
        _ => content.to_vec(),
    }
}

fn zip(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = rawzip::ZipArchiveWriter::new(Vec::new());
    for (name, bytes) in parts {
        let (mut entry, config) = archive.new_file(*name).start().unwrap();
        let mut writer = config.wrap(&mut entry);
        writer.write_all(bytes).unwrap();
        let (_, descriptor) = writer.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap()
}

fn compound(streams: &[&str], content: &[u8]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    for name in streams {
        file.create_stream(name).unwrap().write_all(content).unwrap();
    }
    file.into_inner().into_inner()
}
