use std::fs;

use repair_core::evaluate::{Error, Labelled};
use serde_json::json;

use super::assert_has;

const CLEAN: &str = r#"{"id":"a","text":"Łódź","record":{"kg":40}}
{"id":7,"file":"notes/b.txt","record":{"kg":null},"by":"Kim"}
"#;

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<Labelled>, Error> {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("notes")).unwrap();
    fs::write(folder.path().join("notes/b.txt"), "\u{feff}to\r\nOslo").unwrap();
    fs::write(folder.path().join("labels.jsonl"), bytes).unwrap();
    Labelled::read(folder.path().join("labels.jsonl"))
}

#[test]
fn a_file_gives_the_same_labels_however_it_was_saved() {
    let wanted = [
        Labelled::new("a", "Łódź", json!({"kg": 40})),
        Labelled::new("7", "to\nOslo", json!({"kg": null})),
    ];
    let from_windows = format!("\u{feff}{}", CLEAN.replace('\n', "\r\n \r\n"));
    let joined = CLEAN.replace("\n{", "\n\u{feff}{");
    let list = format!("[\n{}\n]", CLEAN.trim_end().replace('\n', ",\n"));
    let indented = CLEAN.replace(",\"", ",\n  \"");
    let flat = r#"[{"id":"a","text":"Łódź","kg":40}, {"id":7,"file":"notes\\b.txt","kg":null}]"#;
    for text in [
        CLEAN,
        CLEAN.trim_end(),
        &from_windows,
        &joined,
        &list,
        &indented,
        flat,
    ] {
        assert_eq!(read(text).unwrap(), wanted);
    }
    let utf_16: Vec<_> = from_windows
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(read(utf_16).unwrap(), wanted);
    assert_eq!(
        read("\n{\"text\":\"\",\"gold\":{}}").unwrap()[0].id,
        "line 2"
    );
}

#[test]
fn an_id_that_is_a_number_stays_as_it_is_written() {
    let ids = ["1.10", "1.1", "12345678901234567890123"];
    let lines = ids.map(|id| format!(r#"{{"id":{id},"text":"x","record":{{}}}}"#));
    let labels = read(lines.join("\n")).unwrap();
    assert_eq!(labels.iter().map(|it| &it.id).collect::<Vec<_>>(), ids);
}

#[test]
fn a_bad_item_of_a_list_is_named_by_its_number() {
    let error = read(r#"[{"text":"x","record":{}}, {"text":"y"}]"#).unwrap_err();
    assert_has(&error.to_string(), &["item 2: it has no `record`"]);
    let error = read(r#"[{"text":"x","record":{}},"#).unwrap_err();
    assert_has(&error.to_string(), &["one JSON list", "line 1"]);
}

#[test]
fn a_bad_line_is_named_by_its_number() {
    for (line, why) in [
        (&br#"{"id":"c","text":"cut"#[..], "one JSON object"),
        (b"[1]", "one JSON object"),
        (br#"{"id":"c","text":"x"}"#, "no `record`"),
        (br#"{"id":"c","record":{}}"#, "no `text` or `file`"),
        (br#"{"text":"x","file":"x","record":{}}"#, "both"),
        (br#"{"text":5,"record":{}}"#, "must be a string"),
        (br#"{"file":"gone.txt","record":{}}"#, "gone.txt"),
        (br#"{"id":"7","text":"x","record":{}}"#, "on line 2 too"),
        (b"{\"text\":\"caf\xe9\",\"record\":{}}", "UTF-8"),
    ] {
        let error = read([CLEAN.as_bytes(), b"\n", line].concat()).unwrap_err();
        assert_has(&error.to_string(), &["labels.jsonl, line 4: ", why]);
    }
    let missing = Labelled::read("no-such-labels.jsonl").unwrap_err();
    assert_has(&missing.to_string(), &["no-such-labels.jsonl"]);
}
