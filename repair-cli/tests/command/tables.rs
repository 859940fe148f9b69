//! A record's rows as rows, and workbooks.

use std::fs;

use repair_core::Document;
use serde_json::{Value, json};

use crate::support::{Desk, reply};

const ORDER: &str = r#"{"properties": {
  "number": {"type": "string"},
  "lines": {"items": {"properties": {"sku": {"type": "string"}, "qty": {"type": "integer"}}}},
  "tags": {"items": {"type": "string"}},
  "day": {"type": "string", "format": "date"},
  "paid": {"type": "boolean"}
}}"#;

fn desk_answering(record: Value) -> Desk {
    let desk = Desk::with(move |_| reply(&record));
    desk.write("order.json", ORDER);
    desk
}

fn order() -> Value {
    let lines =
        json!([{"sku": "=1+1", "qty": 2}, {"sku": "B", "qty": 1_234_567_890_123_456_789_u64}]);
    json!({"number": "007", "lines": lines, "tags": [], "day": "2026-03-04", "paid": true})
}

#[test]
fn the_elements_of_a_list_can_be_rows() {
    let desk = desk_answering(order());
    let table = |list| {
        desk.pipe(
            "text",
            &format!("extract -s order.json -f csv --rows {list}"),
        )
    };
    let expected = r#""_id","_status","_reason","number","lines.sku","lines.qty","tags","day","paid"
"stdin","valid",,"007","'=1+1",2,"[]","2026-03-04",true
"stdin","valid",,"007","B",1234567890123456789,"[]","2026-03-04",true
"#;
    assert_eq!(table("lines").exits(0).says("1 valid").out, expected);
    let without_tags = table("tags").exits(0).out;
    assert!(
        without_tags.ends_with("]\",,\"2026-03-04\",true\n"),
        "{without_tags}"
    );
    table("number").exits(1).says("lines, tags");
    desk.pipe("text", "extract -s order.json --rows lines")
        .exits(1)
        .says("CSV and XLSX");
    assert_eq!(desk.server.calls(), 2);
}

/// The XML of the first sheet.
fn sheet(desk: &Desk, name: &str) -> String {
    let mut archive = zip::ZipArchive::new(fs::File::open(desk.path(name)).unwrap()).unwrap();
    std::io::read_to_string(archive.by_name("xl/worksheets/sheet1.xml").unwrap()).unwrap()
}

#[test]
fn a_workbook_has_typed_cells_and_no_formula() {
    let desk = desk_answering(order());
    desk.pipe("text", "extract -s order.json -o out.xlsx --rows lines")
        .exits(0);
    let sheet = sheet(&desk, "out.xlsx");
    for cell in [
        r#"<c r="D2" t="inlineStr"><is><t>007</t>"#,
        r#"<c r="E2" t="inlineStr"><is><t>=1+1</t>"#,
        r#"<c r="F2"><v>2</v>"#,
        r#"<c r="F3" t="inlineStr"><is><t>1234567890123456789</t>"#,
        r#"<c r="H2" s="2"><v>46085</v>"#,
        r#"<c r="I2" t="b"><v>1</v>"#,
    ] {
        assert!(sheet.contains(cell), "{cell} in {sheet}");
    }
    assert!(!sheet.contains("<f>"));
    desk.pipe("text", "extract -s order.json -f xlsx")
        .exits(1)
        .says("--output");
}

#[test]
fn a_text_that_no_cell_can_hold_is_kept_on_another_sheet() {
    let desk = desk_answering(json!({"number": "ж".repeat(40_000)}));
    desk.pipe("text", "extract -s order.json -o out.xlsx")
        .exits(0);
    let workbook = Document::open(desk.path("out.xlsx")).unwrap();
    let text = workbook.text().unwrap();
    assert!(text.contains("See row 1 of the sheet Long texts"));
    assert_eq!(text.matches('ж').count(), 40_000);
}

#[test]
fn no_workbook_of_a_persons_is_lost() {
    let desk = desk_answering(order());
    let run = |name| desk.pipe("text", &format!("extract -s order.json -o {name} --resume"));
    desk.write("mine.xlsx", "mine");
    run("mine.xlsx").exits(1).says("has no journal");
    assert_eq!(desk.read("mine.xlsx"), "mine");

    run("out.xlsx").exits(0);
    assert!(!run("out.xlsx").exits(0).err.contains("edited"));
    desk.write("out.xlsx", "edited");
    let ran = run("out.xlsx").exits(0).says("was edited");
    let copy = ran.err.split("are in ").nth(1).unwrap().lines().next();
    assert_eq!(desk.read(copy.unwrap()), "edited");
    assert!(sheet(&desk, "out.xlsx").contains("007"));
}

#[test]
fn a_table_shows_what_was_not_checked() {
    let desk = Desk::with(|_| reply(&json!({"net": null, "total": 5})));
    let fields = json!({"net": {"type": ["number", "null"]}, "total": {"type": "number"}});
    let schema = json!({"properties": fields, "x-extract": "check(total >= net)"});
    desk.write("a.json", schema.to_string());
    let table = desk.pipe("text", "extract -s a.json -f csv").exits(0).out;
    assert!(
        table.contains(r#""valid","not checked: total >= net""#),
        "{table}"
    );
}
