//! Pages, their pictures and words, and markup as safe structure.

use std::fmt::Write;

use repair_core::dead_letter::{Letter, Store};
use repair_core::review::Review;
use repair_core::{Document, Markup, OpenOptions, Part};
use serde_json::{Value, json};

use crate::{NOTE, Site, add_letter, page_of, site_of};

/// A PDF with one line of text on each page.
fn pdf(lines: &[&str]) -> Vec<u8> {
    let kids: Vec<_> = (0..lines.len())
        .map(|at| format!("{} 0 R", 3 + 2 * at))
        .collect();
    let font = "/Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >>";
    let (count, kids) = (kids.len(), kids.join(" "));
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!(
            "<< /Type /Pages /Count {count} /Kids [{kids}] /MediaBox [0 0 400 40] /Resources << {font} >> >>"
        ),
    ];
    for line in lines {
        let content = format!("BT /F 10 Tf 10 20 Td ({line}) Tj ET");
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R /Contents {} 0 R >>",
            objects.len() + 2
        ));
        objects.push(format!(
            "<< /Length {} >>\nstream\n{content}\nendstream",
            content.len()
        ));
    }
    let (mut file, size) = ("%PDF-1.4\n".to_owned(), objects.len() + 1);
    let mut table = format!("xref\n0 {size}\n0000000000 65535 f \n");
    for (number, object) in (1..).zip(objects) {
        writeln!(table, "{:010} 00000 n ", file.len()).unwrap();
        writeln!(file, "{number} 0 obj\n{object}\nendobj").unwrap();
    }
    let end = format!(
        "trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{}\n%%EOF",
        file.len()
    );
    (file + &table + &end).into_bytes()
}

fn opened(name: &str, bytes: &[u8]) -> Document {
    Document::read_with(bytes, &OpenOptions::new().name(name).without_ocr()).unwrap()
}

impl Site {
    async fn of_page(&self, call: &str, page: usize) -> crate::Answer {
        let id = self.only_id().await;
        self.get(&format!("{call}?id={id}&page={page}")).await
    }
}

/// The nodes as markup, each run checked against the document's text.
fn drawn(nodes: &Value, units: &[u16]) -> String {
    let draw = |node: &Value| {
        if let Some(tag) = node["tag"].as_str() {
            let wide = node["colspan"]
                .as_u64()
                .map_or_else(String::new, |it| format!(" {it}"));
            return format!("<{tag}{wide}>{}</>", drawn(&node["children"], units));
        }
        let [start, end] =
            ["start", "end"].map(|key| serde_json::from_value(node[key].clone()).unwrap());
        let (text, printed) = (
            node["text"].as_str().unwrap(),
            String::from_utf16(&units[start..end]).unwrap(),
        );
        assert!(text == printed || printed.starts_with(['&', '<']), "{node}");
        text.to_owned()
    };
    nodes.as_array().unwrap().iter().map(draw).collect()
}

async fn structure(document: Document) -> String {
    let units: Vec<_> = document.text().unwrap().encode_utf16().collect();
    let (site, _folder) = site_of(document).await;
    drawn(&site.of_page("page", 0).await.json()["nodes"], &units)
}

#[tokio::test]
async fn a_pdf_has_a_picture_and_boxes_for_each_page() {
    let (site, _folder) = site_of(opened("a.pdf", &pdf(&["Cover sheet", NOTE]))).await;
    let letter = site.only_letter().await;
    let has_pictures = letter["pages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["has_picture"]);
    assert_eq!(has_pictures.collect::<Vec<_>>(), [true, true]);
    let picture = site.of_page("picture", 1).await;
    assert_eq!(picture.headers["content-type"], "image/png");
    assert_eq!(&picture.text["\u{fffd}".len()..][..3], "PNG");
    assert_eq!(site.of_page("picture", 2).await.status, 404);

    let words = site.of_page("page", 1).await.json()["words"].take();
    let (oak, ltd) = (&words[3], &words[4]);
    assert_eq!([&oak["text"], &ltd["text"]], ["Oak", "Ltd"]);
    let around = json!([oak["box"][0], oak["box"][1], ltd["box"][2], oak["box"][3]]);
    let place = json!({"page": 1, "start": oak["start"], "end": ltd["end"], "boxes": [around]});
    assert_eq!(
        letter["work"]["places"][1],
        json!({"path": ["to"], "places": [place]})
    );

    let click = json!({"id": letter["id"], "path": ["kg"], "start": words[6]["start"], "end": words[6]["end"]});
    assert_eq!(site.post("read", &click).await.json()["json"], "1.10");
}

#[tokio::test]
async fn a_pdf_that_was_sent_without_its_text_has_pages_too() {
    let (site, _folder) = site_of(Part::pdf(pdf(&["one", "two"]))).await;
    let letter = site.only_letter().await;
    assert_eq!(letter["pages"].as_array().unwrap().len(), 2);
    assert_eq!(letter["attachments"], json!([]));
    assert_eq!(site.of_page("picture", 1).await.status, 200);
}

#[tokio::test]
async fn a_file_that_the_letter_could_not_hold_is_found_in_another_folder() {
    let [there, here, work] = [(); 3].map(|()| tempfile::tempdir().unwrap());
    let path = there.path().join("march/a.pdf");
    std::fs::create_dir(there.path().join("march")).unwrap();
    std::fs::write(&path, pdf(&[NOTE])).unwrap();
    let store = add_letter(&work, Document::open(&path).unwrap()).await;
    let mut json: Value = std::fs::read_to_string(store.path())
        .unwrap()
        .parse()
        .unwrap();
    json["document"]["files"][0]["original"]["data"] = "".into();
    let small = repair_core::dead_letter::Jsonl::open(work.path().join("small.jsonl")).unwrap();
    small
        .write(&Letter::from_json(json.to_string()).unwrap())
        .await
        .unwrap();
    std::fs::rename(there.path().join("march"), here.path().join("march")).unwrap();
    std::fs::write(
        here.path().join("a.pdf"),
        pdf(&["Another file of that name"]),
    )
    .unwrap();

    for (folder, is_found) in [(&there, false), (&here, true)] {
        let page = page_of(Review::open(small.clone(), work.path()).unwrap()).0;
        let letter = Site(page.originals_in(folder.path()).into_router())
            .only_letter()
            .await;
        assert_eq!(letter["pages"][0]["has_picture"], is_found);
        assert_eq!(letter["notices"] == json!([]), is_found);
    }
}

#[tokio::test]
async fn html_keeps_its_structure_and_nothing_that_runs_or_fetches() {
    let html = "<style>p{}</style><script>go()</script><p onclick=x>🧾 Oak &amp; <b>Elm</b>\
                <img src=//a.test/x alt=logo><a href=javascript:x>here</a><iframe src=//a.test></iframe>\
                <table><tbody> <tr><td colspan=2>1<td>2<tr><th>3</table>";
    assert_eq!(
        structure(Document::from(html).with_markup(Markup::Html)).await,
        "<p>🧾 Oak & <strong>Elm</>logohere</><div></>\
         <table><tr><td 2>1</><td>2</></><tr><th>3</></></>"
    );
    let deep = Document::from("<div>".repeat(10_000) + "x").with_markup(Markup::Html);
    assert!(structure(deep).await.contains('x'));
}

#[tokio::test]
async fn markdown_tables_and_plain_text_are_shown_as_a_reader_sees_them() {
    let markdown = "# Bill\n\n![é](//a.test/x) `1`\n\n| A | B |\n|---|---|\n| **1** | 2 |\n";
    for (document, expected) in [
        (
            opened("a.md", markdown.as_bytes()),
            "<h1>Bill</><p>é <code>1</></><table><tr><th>A</><th>B</></><tr><td><strong>1</></><td>2</></></>",
        ),
        (
            opened(
                "a.csv",
                "Maß;Preis\r\n\"a;b\";1,50\r\n12\" Rohr;2,00\r\n".as_bytes(),
            ),
            "<table><tr><td>Maß</><td>Preis</></><tr><td>a;b</><td>1,50</></><tr><td>12\" Rohr</><td>2,00</></></>",
        ),
        (
            Document::from("Sheet\nA\tB\nNote\n\t2\nEnd").with_id("a.xlsx"),
            "<p>Sheet</><table><tr><td>A</><td>B</></><tr><td>Note</></><tr><td></><td>2</></></><p>End</>",
        ),
        (Document::from("a <b>  c\n  d"), "<pre>a <b>  c\n  d</>"),
    ] {
        assert_eq!(structure(document).await, expected);
    }
}
