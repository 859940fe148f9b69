//! Labels in CSV.

use std::fs;

use repair_core::evaluate::{Error, Labelled};
use repair_core::provider::Scripted;
use repair_core::{Extractable, Extractor};
use serde::Serialize;
use serde_json::{Value, json};

use super::assert_has;

#[derive(Extractable, Serialize)]
struct Invoice {
    seller: Seller,
    total: f64,
    is_paid: bool,
    note: Option<String>,
    tags: Vec<String>,
    lines: Vec<Line>,
}

#[derive(Extractable, Serialize)]
struct Seller {
    name: String,
}

#[derive(Extractable, Serialize)]
struct Line {
    name: String,
    amount: f64,
}

fn answer() -> Value {
    json!({"seller": {"name": "Oak, Elm & Co"}, "total": 1250.5, "is_paid": true, "note": "late",
        "tags": ["a", "b"], "lines": [{"name": "Tea", "amount": 1250}, {"name": "Jam", "amount": 0.5}]})
}

fn read(table: impl AsRef<[u8]>) -> Result<Vec<Labelled>, Error> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.txt"), "an invoice").unwrap();
    fs::write(folder.path().join("labels.csv"), table).unwrap();
    Labelled::read(folder.path().join("labels.csv"))
}

/// How many values of the answer are right, and how many wrong, by a table of one document.
async fn score(table: impl AsRef<[u8]>) -> Result<(usize, usize), Error> {
    let extractor = Extractor::new(Scripted::new([answer().to_string()]));
    let report = extractor.evaluate::<Invoice>(read(table)?, 1).await?;
    assert_eq!((report.documents(), report.valid()), (1, 1), "{report}");
    Ok((report.right_values(), report.wrong_values()))
}

#[tokio::test]
async fn a_table_scores_the_same_however_it_was_saved() {
    let clean = "file,seller.name,total,is_paid\na.txt,\"Oak, Elm & Co\",1250.50,TRUE\n";
    let german = "File;Seller.Name;Total;Is paid\r\na.txt;Oak, Elm & Co;1.250,50 €;yes\r\n;;;\r\n";
    let tables = [
        clean.to_owned(),
        clean.replace('\n', "\r"),
        format!("\u{feff}sep=;\r\n{german}"),
        german.replace(';', "\t"),
        german.replace(';', " | "),
        format!("Labels; March, 2026\nFile,labels.xlsx\n,,,\n\n{clean}\n\n"),
        format!("{clean}\u{feff}{clean}"),
        clean.replace("file,", ",file,").replace("a.txt", "0,a.txt"),
    ];
    for table in tables {
        assert_eq!(score(&table).await, Ok((3, 0)), "{table}");
    }
    let utf_16 = format!("\u{feff}{}", german.replace(';', "\t"));
    let utf_16: Vec<_> = utf_16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(score(utf_16).await, Ok((3, 0)));
    assert_eq!(score(clean.replace("TRUE", "No")).await, Ok((2, 1)));
}

#[tokio::test]
async fn an_empty_cell_says_that_there_is_no_value_unless_there_must_be_one() {
    assert_eq!(score("file,is_paid,total\na.txt,1,").await, Ok((1, 0)));
    assert_eq!(score("file,is_paid,total\na.txt,1,null").await, Ok((1, 1)));
    assert_eq!(score("file,is_paid,note\na.txt,1,").await, Ok((1, 1)));
    assert_eq!(score("file,is_paid,note\na.txt,1").await, Ok((1, 0)));
}

#[tokio::test]
async fn a_list_is_json_or_numbered_columns_or_rows() {
    let json = r#""[{""name"":""Tea"",""amount"":1250},{""name"":""Jam"",""amount"":0.5}]""#;
    for table in [
        &format!("file,is_paid,lines\na.txt,y,{json}"),
        "file,is_paid,lines.0.name,lines.0.amount,lines.1.name,lines.1.amount,lines.2.name\n\
         a.txt,y,Tea,1250,Jam,0.5,",
        "file,is_paid,lines.name,lines.amount\na.txt,y,Tea,1250\na.txt,y,Jam,0.5",
        "file,is_paid,lines.name,lines.amount\na.txt,y,Tea,1250\n,,Jam,0.5",
    ] {
        assert_eq!(score(table).await, Ok((5, 0)), "{table}");
    }
    assert_eq!(score("file,lines.name\na.txt,Tea").await, Ok((1, 2)));
    assert_eq!(score("file,tags\na.txt,a\na.txt,b").await, Ok((2, 0)));
    let whole = answer().to_string().replace('"', "\"\"");
    assert_eq!(
        score(format!("file,record\na.txt,\"{whole}\"")).await,
        Ok((10, 0))
    );
}

#[tokio::test]
async fn a_number_with_two_readings_is_settled_by_the_separator_or_the_locale() {
    let amounts = |head: &str, tea: &str, jam: &str| {
        format!("file;locale;lines.amount\na.txt;{head};{tea}\na.txt;{head};{jam}")
    };
    assert_eq!(score(amounts("de-DE", "1.250", "0,500")).await, Ok((2, 0)));
    assert_eq!(score(amounts("en-GB", "1,250", "0.500")).await, Ok((2, 0)));
    let error = score(amounts("", "1.250", "0,5")).await.unwrap_err();
    assert_has(
        &error.to_string(),
        &["lines.amount", "could be two numbers"],
    );
    assert_eq!(score("file,total\na.txt,1.250").await, Ok((0, 1)));
}

#[tokio::test]
async fn a_table_that_could_be_misread_is_refused_with_its_cause() {
    for (table, why) in [
        (
            &b"name,total\na.txt,5"[..],
            "a column named `file` or `text`",
        ),
        (
            b"file,total,total\na.txt,5,6",
            "line 1: two columns are named",
        ),
        (b"file,total\r\n\r\na.txt,5,50", "line 3: it has more cells"),
        (
            b"file,note\na.txt,\"late\nb.txt,early",
            "line 2: a quotation mark",
        ),
        (
            b"file,note\na.txt,caf\xe9",
            "line 2: it is in another encoding",
        ),
        (
            b"file,total\na.txt,5\n,7",
            "line 3: it has no `text` or `file`",
        ),
        (
            b"id,text,total\n1,a,5\n1,b,6",
            r#"line 3: the id "1" is on line 2 too"#,
        ),
        (
            b"file,total\na.txt,5\na.txt,6",
            "another row of the document",
        ),
        (b"file,tags\na.txt,a; b", "could be several values"),
        (b"file,tags\na.txt,[a]", "is not JSON"),
        (b"file,is_paid\na.txt,ja", "is neither true nor false"),
        (b"file,totl\na.txt,5", "none of the labelled fields"),
    ] {
        assert_has(&score(table).await.unwrap_err().to_string(), &[why]);
    }
}
