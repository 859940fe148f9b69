use serde_json::json;

use crate::support::{Desk, reply};

const NESTED: &str = r##"{
  "type": "object",
  "$defs": {"Party": {"type": "object", "properties": {"name": {"type": "string"}, "city": {"type": "string"}}}},
  "properties": {
    "to": {"$ref": "#/$defs/Party"},
    "from": {"anyOf": [{"$ref": "#/$defs/Party"}, {"type": "null"}]},
    "copies": {"type": "array", "items": {"$ref": "#/$defs/Party"}},
    "paid": {"type": "boolean"},
    "=sum": {"type": "number"},
    "earlier": {"anyOf": [{"$ref": "#"}, {"type": "null"}]}
  }
}"##;

#[test]
fn columns_follow_the_schema() {
    let party = json!({"name": "Oak", "city": ""});
    let record = json!({"to": party, "from": null, "copies": [party], "paid": true, "=sum": -1.5, "earlier": null});
    let desk = Desk::with(move |_| reply(&record));
    desk.write("nested.json", NESTED);
    desk.pipe("text", "extract -s nested.json -o out.CSV")
        .exits(0);
    let expected = r#""_id","_status","_reason","to.name","to.city","from.name","from.city","copies","paid","'=sum","earlier"
"stdin","valid",,"Oak","",,,"[{""name"":""Oak"",""city"":""""}]",true,-1.5,
"#;
    let for_excel = format!("\u{feff}{}", expected.replace('\n', "\r\n"));
    assert_eq!(desk.read("out.CSV"), for_excel);
}

#[test]
fn keys_keep_their_order_inside_a_map_a_tuple_and_a_union() {
    let party = json!({"name": "Oak", "city": "Ulm"});
    let record = json!({"by_role": {"buyer": party}, "pair": [1, party], "either": party});
    let desk = Desk::with(move |_| reply(&record));
    let schema = r##"{
      "$defs": {"Party": {"properties": {"name": {"type": "string"}, "city": {"type": "string"}}}},
      "properties": {
        "pair": {"prefixItems": [{"type": "integer"}, {"$ref": "#/$defs/Party"}]},
        "by_role": {"additionalProperties": {"$ref": "#/$defs/Party"}},
        "never": false,
        "either": {"anyOf": [{"type": "integer"}, {"$ref": "#/$defs/Party"}]}
      }
    }"##;
    desk.write("a.json", schema);
    let lines = desk.pipe("text", "extract -s a.json").exits(0).out;
    assert_eq!(
        lines.matches(r#"{"name":"Oak","city":"Ulm"}"#).count(),
        3,
        "{lines}"
    );
    let csv = desk.pipe("text", "extract -s a.json -f csv").exits(0).out;
    assert!(csv.contains("\"pair\",\"by_role\",\"either\"\n"), "{csv}");
}

#[test]
fn a_computed_field_has_its_column() {
    let desk = Desk::with(|_| reply(&json!({"qty": 3, "price": 2})));
    let schema = r#"{"required": ["qty", "price"], "properties": {
        "qty": {"type": "integer"},
        "amount": {"type": "integer", "x-extract": "computed = qty * price"},
        "price": {"type": "integer"}
    }}"#;
    desk.write("a.json", schema);
    let csv = desk.pipe("text", "extract -s a.json -f csv").exits(0).out;
    assert!(
        csv.contains(r#""qty","amount","price""#) && csv.ends_with(",3,6,2\n"),
        "{csv}"
    );
}

#[test]
fn text_stays_text() {
    let cells = [
        ("007", r#""007""#),
        ("=1+1", r#""'=1+1""#),
        (" +49 30", r#""' +49 30""#),
        ("@SUM(A1)", r#""'@SUM(A1)""#),
        ("-1+2", r#""'-1+2""#),
        ("＝1", r#""'＝1""#),
        ("\tx", "\"'\tx\""),
        ("-12.50", r#""-12.50""#),
        ("Acme;=1+1", r#""Acme;'=1+1""#),
        ("a;\"=1\n @b\t+c", "\"a;'\"\"=1\n' @b\t'+c\""),
        ("a; b;-1.5;c", r#""a; b;-1.5;c""#),
        ("a=b", r#""a=b""#),
        ("a,\"b\"\r\nc", "\"a,\"\"b\"\"\nc\""),
        ("a\u{1b}[2J\r\u{9b}", r#""a\u001b[2J\u000d\u009b""#),
        ("שם\u{200f}", "\"שם\u{200f}\""),
    ];
    let desk = Desk::with(move |request| reply(&json!({"a": cells[request.index].0})));
    desk.write(
        "a.json",
        r#"{"type": "object", "properties": {"a": {"type": "string"}}}"#,
    );
    let lines = (0..cells.len()).map(|id| json!({"id": id, "text": "text"}).to_string());
    let lines = lines.collect::<Vec<_>>().join("\n");
    let ran = desk
        .pipe(&lines, "extract -s a.json --jsonl -f csv -j 1")
        .exits(0);
    for (id, (_, cell)) in cells.iter().enumerate() {
        let row = format!("\n\"{id}\",\"valid\",,{cell}\n");
        assert!(ran.out.contains(&row), "{row:?} in {:?}", ran.out);
    }
}

#[test]
fn a_case_fills_no_field() {
    let ran = Desk::new()
        .pipe("Shop Elm wants nothing", "extract -s bill.json -f csv")
        .exits(3);
    assert!(
        ran.out.contains("\"information_absent\",\"") && ran.out.ends_with("\",,\n"),
        "{ran:?}"
    );
}

#[test]
fn a_file_with_rows_is_added_to_only_by_the_same_command() {
    let desk = Desk::new();
    let run = |text| desk.pipe(text, "extract -s bill.json -o out.csv");
    run("").exits(1).says("it is empty");
    run("Shop Oak wants 1").exits(0);
    desk.write("a", "Shop Elm wants 2");
    desk.run("extract -s bill.json a -o out.csv")
        .exits(1)
        .says("it is not empty");
    assert_eq!(desk.read("out.csv").lines().count(), 2);
}

#[test]
fn a_row_has_its_warnings_and_its_computed_fields() {
    let desk = Desk::with(|_| reply(&json!({"net": 5000})));
    let schema = json!({"properties": {
        "net": {"type": "number", "x-extract": "warn(range = ..=1000)"},
        "gross": {"type": "number", "x-extract": "computed = net * 2"},
    }});
    desk.write("a.json", schema.to_string());
    let warning = "net: [out_of_range] must be at most 1000 (received 5000)";

    let line = desk.pipe("text", "extract -s a.json").exits(0).out;
    let row: serde_json::Value = serde_json::from_str(&line).unwrap();
    assert_eq!(row["warnings"], json!([warning]));
    assert_eq!(row["record"]["gross"], 10_000.0);

    let table = desk.pipe("text", "extract -s a.json -f csv").exits(0).out;
    assert!(
        table.contains(&format!(r#""valid","{warning}",10000.0,5000"#)),
        "{table}"
    );
}
