use serde_json::json;

use crate::support::{BILL, Desk, asked, reply};

fn as_windows_saves(text: &str) -> [Vec<u8>; 2] {
    let text = format!("\u{feff}{}\r\n\r\n", text.replace('\n', "\r\n"));
    let wide = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    [text.into_bytes(), wide]
}

#[test]
fn a_folder_gives_its_files_and_one_that_is_unreadable_stops_no_other() {
    let desk = Desk::new();
    for name in ["in/b", "in/.hidden", "in/.git/d", "in/deeper/c"] {
        desk.write(name, format!("{name}: Shop Oak wants 1"));
    }
    desk.write("in/a", "");
    let ran = desk.run("extract -s bill.json in missing").exits(1);
    let ran = ran.says("it is empty").says("missing").says("2 failed");
    assert_eq!(ran.column("status"), ["error", "valid", "valid", "error"]);
    assert!(ran.column("id")[2].as_str().unwrap().ends_with('c'));
}

#[test]
fn a_pdf_is_sent_as_its_text() {
    let desk = Desk::new();
    desk.write(
        "a.pdf",
        include_bytes!("../../../examples/samples/review/northlight.pdf"),
    );
    assert_eq!(
        desk.run("extract -s bill.json a.pdf").column("id"),
        ["a.pdf"]
    );
    let sent = asked(&desk.server.requests()[0]).to_lowercase();
    assert!(
        sent.contains("northlight") && !sent.contains("%pdf"),
        "{sent}"
    );
}

#[test]
fn lines_and_schemas_may_be_saved_as_windows_does() {
    let desk = Desk::new();
    let lines = "{\"id\": 7, \"text\": \"Shop Öl wants 1\"}\n\n{\"text\": \"Shop Elm wants 2\"}";
    desk.write("a.jsonl", lines);
    let clean = desk.run("extract -s bill.json a.jsonl").exits(0);
    assert_eq!(clean.column("id"), ["7", "a.jsonl:3"]);
    for (lines, schema) in as_windows_saves(lines)
        .into_iter()
        .zip(as_windows_saves(BILL))
    {
        desk.write("a.jsonl", lines);
        desk.write("bill.json", schema);
        assert_eq!(
            desk.run("extract -s bill.json a.jsonl").exits(0).out,
            clean.out
        );
    }
}

#[test]
fn each_bad_line_is_named_and_the_others_are_read() {
    let desk = Desk::new();
    let good = json!({"id": "x", "text": "Shop Oak wants 1"});
    let lines = format!("[\n{{\"id\": 1}}\n{good}\n{good}\n");
    desk.write(
        "a.jsonl",
        [lines.as_bytes(), b"{\"text\": \"\xe9\"}"].concat(),
    );
    let ran = desk.run("extract -s bill.json a.jsonl").exits(1);
    assert_eq!(ran.column("id"), ["a.jsonl:1", "1", "x", "x", "a.jsonl:5"]);
    let statuses = ["error", "error", "valid", "duplicate", "error"];
    assert_eq!(ran.column("status"), statuses);
    ran.says("a.jsonl:1: each line must be one JSON object")
        .says("a.jsonl:2: it has no `text`")
        .says("a.jsonl:5: it is in another encoding");
}

#[test]
fn no_input_is_an_error() {
    let desk = Desk::new();
    desk.run("extract -s bill.json")
        .exits(1)
        .says("standard input");
    desk.run("extract -s bill.json --jsonl")
        .exits(1)
        .says("no documents");
}

#[test]
fn a_schema_that_cannot_be_used_is_named_before_any_call() {
    let desk = Desk::new();
    desk.write(
        "far.json",
        r#"{"properties": {"a": {"$ref": "other.json"}}}"#,
    );
    desk.write("cut.json", &BILL[..40]);
    for name in ["far.json", "cut.json", "missing.json"] {
        let ran = desk.pipe("Shop Oak wants 1", &format!("extract -s {name}"));
        ran.exits(1).says(&format!("cannot use the schema {name}"));
    }
    assert_eq!(desk.server.calls(), 0);
}

#[test]
fn a_locale_settles_a_number() {
    let desk = Desk::with(|_| reply(&json!({"shop": "Oak", "amount": 1250})));
    let is_valid = |tag| {
        desk.pipe("Oak 1,250", &format!("extract -s bill.json --locale {tag}"))
            .code
            == 0
    };
    assert_eq!(["en-US", "de-DE"].map(is_valid), [true, false]);
}

#[test]
fn a_pdf_without_text_is_sent_whole_only_if_asked_to() {
    const BLANK: &str = "%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 99 99]>> endobj
trailer <</Root 1 0 R /Size 4>>
startxref
0
%%EOF
";
    let desk = Desk::with(|_| reply(&json!({"shop": "Oak", "amount": 1})));
    desk.write("scan.pdf", BLANK);
    desk.write("empty.txt", "");
    desk.run("extract -s bill.json scan.pdf")
        .exits(1)
        .says("no text");
    desk.run("extract -s bill.json --scans empty.txt").exits(1);
    let unchecked = desk.run("extract -s bill.json --scans scan.pdf").exits(3);
    assert_eq!(unchecked.column("status"), ["unverified"]);
    assert!(desk.server.requests()[0].body.contains("application/pdf"));
    desk.run("extract -s bill.json --scans --allow-unchecked scan.pdf")
        .exits(0);
}

#[test]
fn a_bad_file_does_not_end_a_run() {
    let desk = Desk::with(|_| reply(&json!({"shop": "Café", "amount": 1})));
    desk.write("a.docx", b"PK\x03\x04\0\0");
    desk.write("b.rtf", r"{\rtf1 Caf\'e9 1}");
    desk.write("c.rtf", r"{\rtf1 Caf\'e9 1{\pict\emfblip 0100}}");
    let ran = desk.run("extract -s bill.json a.docx b.rtf c.rtf");
    let ran = ran.exits(1).says("a.docx");
    assert!(
        ran.column("status")
            .ends_with(&[json!("valid"), json!("unreadable")])
    );
}

#[test]
fn a_password_opens_a_pdf() {
    let desk = Desk::with(|_| reply(&json!({"shop": "Water", "amount": 58.3})));
    let pdf = include_bytes!("../../../tests/behaviour/reading/pdf/cases/password.pdf");
    desk.write("a.pdf", pdf);
    desk.run("extract -s bill.json a.pdf")
        .exits(1)
        .says("password");
    assert_eq!(desk.server.calls(), 0);
    desk.run("extract -s bill.json --password sesame a.pdf")
        .exits(0);
}

#[test]
fn a_json_list_gives_its_documents_and_numbers_keep_their_digits() {
    let desk = Desk::new();
    let list = r#"[
      {"id": 1.10, "text": "Shop Oak wants 1"},
      {"id": 1.1, "text": "Shop Oak wants 1"},
      {"id": 12345678901234567890123, "text": "Shop Elm wants 2"},
      {"text": "Shop Fir wants 3"},
      7
    ]"#;
    for saved in as_windows_saves(list) {
        desk.write("docs.json", saved);
        let ran = desk.run("extract -s bill.json docs.json").exits(1);
        let ids = [
            "1.10",
            "1.1",
            "12345678901234567890123",
            "docs.json:4",
            "docs.json:5",
        ];
        assert_eq!(ran.says("4 valid, 1 failed").column("id"), ids);
    }
    desk.write("docs.json", list.replace("7\n", "\n"));
    let ran = desk.run("extract -s bill.json docs.json").exits(1);
    assert_eq!(ran.says("at line 7").column("status"), ["error"]);
    desk.write(
        "chat.json",
        r#"[{"from": "Ann", "text": "Shop Oak wants 1 "}]"#,
    );
    let ran = desk.run("extract -s bill.json chat.json").exits(0);
    assert_eq!(ran.column("id"), ["chat.json"]);
}

#[test]
fn a_line_over_the_limit_has_a_row_and_the_rest_is_read() {
    let desk = Desk::new();
    let long = "x".repeat(65 << 20);
    let lines = format!("{{\"text\": \"{long}\"}}\n{{\"text\": \"Shop Oak wants 1\"}}");
    let ran = desk.pipe(&lines, "extract -s bill.json --jsonl -d letters");
    let ran = ran.exits(1).says("stdin:1: the line is over 64 MiB");
    assert_eq!(ran.column("id"), ["stdin:1", "stdin:2"]);
    assert_eq!(desk.waiting_letters("letters"), ["stdin:1 error"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_folder_gives_only_documents_and_each_under_its_own_name() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let desk = Desk::new();
    for name in [
        "desktop.ini",
        "Thumbs.db",
        "~$a.docx",
        "letters.review/labels.jsonl",
    ] {
        desk.write(&format!("in/{name}"), "Shop Fir wants 3");
    }
    for (name, shop) in [(b"caf\xe8", "Oak"), (b"caf\xe9", "Elm")] {
        let path = desk.path("in").join(OsStr::from_bytes(name));
        std::fs::write(path, format!("Shop {shop} wants 1")).unwrap();
    }
    std::os::unix::fs::symlink(".", desk.path("in/loop")).unwrap();
    let mut mkfifo = std::process::Command::new("mkfifo");
    assert!(mkfifo.arg(desk.path("in/fifo")).status().unwrap().success());
    for _ in 0..2 {
        desk.run("extract -s bill.json in -o ./in/out.jsonl -d in/letters")
            .exits(0);
        let rows = crate::support::rows(&desk.read("in/out.jsonl"));
        let ids: Vec<_> = rows.iter().map(|row| &row["id"]).collect();
        assert_eq!(ids, [r"in/caf\xe8", r"in/caf\xe9"]);
    }
}
