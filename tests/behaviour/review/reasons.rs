//! What a person is told, and how what they select or type is read.

use jiff::civil::Date;
use repair_core::review::{Draft, Error, Review, Selection};
use repair_core::{Document, Extractable, Locale, Schema};

use crate::review::support::{BILL, Bill, Office, letter_of};

#[derive(Debug, Extractable)]
#[extract(
    check(due >= issued),
    check(net + tax == gross, tolerance = 0.01),
    check(all(rows.qty * rows.price == rows.sum_net)),
    check(count(rows, when = rows.qty > 5) <= 1, message = "only one bulk row is allowed"),
    warn(check(gross < 5000.0))
)]
struct Order {
    /// Order no. as printed. It is at the top.
    #[extract(regex = r"^PO-\d{4}$", example = "PO-0042")]
    order_no: String,
    /// The issue date.
    issued: Date,
    due: Date,
    net: f64,
    tax: f64,
    gross: f64,
    rows: Vec<OrderRow>,
}

#[derive(Debug, Extractable)]
struct OrderRow {
    qty: u32,
    price: f64,
    sum_net: f64,
}

const ORDER: &str = r#"{"order_no":"","issued":"2026-02-01","due":"2026-03-01","net":100,"tax":19,"gross":119,"rows":[{"qty":6,"price":2.5,"sum_net":15},{"qty":1,"price":4,"sum_net":4}]}"#;

async fn order_of(document: impl Into<Document>) -> (Review<Order>, Office) {
    let office = Office::new();
    office
        .post("a", &letter_of::<Order>(document, &[ORDER]).await)
        .await;
    (office.review(), office)
}

fn german(text: &str) -> Document {
    Document::from(text).with_locale(Locale::new("de-DE").unwrap())
}

#[tokio::test]
async fn each_amount_of_a_sum_leads_to_its_places() {
    let office = Office::with_bills(&["a"]).await;
    let problem = office
        .review::<Bill>()
        .work("a")
        .await
        .unwrap()
        .problems
        .remove(0);
    assert_eq!(
        problem.message,
        "The lines add up to 1,240.10, but the total is 1,420.10."
    );
    let links = problem.phrases.iter().filter_map(|it| {
        let printed: Vec<_> = it.spans.iter().map(|span| &BILL[span.clone()]).collect();
        Some(format!(
            "{} {} {}",
            it.text,
            it.path.as_ref()?,
            printed.join("+")
        ))
    });
    let expected = ["1,240.10 lines 1,000.10+240.00", "1,420.10 total 1,420.10"];
    assert_eq!(links.collect::<Vec<_>>(), expected);
}

#[tokio::test]
async fn a_broken_rule_is_told_in_a_clerks_words_and_names_its_cause() {
    let (review, _office) = order_of("").await;
    let mut told = Vec::new();
    for (path, json) in [
        ("order_no", r#""42""#),
        ("due", r#""2026-01-05""#),
        ("due", r#""2026-02-30""#),
        ("due", r#""03/04/2026""#),
        ("due", r#""soon""#),
        ("net", r#""1,250""#),
        ("net", r#""much""#),
        ("gross", "1191.5"),
        ("rows.1.price", "3"),
        ("rows.1.qty", "1.5"),
        ("rows.1", r#"{"qty":8,"price":1,"sum_net":8}"#),
    ] {
        let draft = Draft::new().set("order_no", r#""PO-0001""#).set(path, json);
        let problems = review.check("a", &draft).await.unwrap().problems;
        told.extend(problems.into_iter().map(|it| it.message));
    }
    assert_eq!(
        told,
        [
            r#"This must be “PO-”, then 4 digits, as in "PO-0042"."#,
            "The due (5 January 2026) must be on or after the issue date (1 February 2026).",
            "“2026-02-30” is no day of the calendar.",
            "“03/04/2026” may be 4 March 2026 or 3 April 2026. Write the month as a word.",
            "“soon” is not a date, such as 31 January 2026.",
            "“1,250” may be 1.25 or 1250. Type the one that is meant.",
            "“much” is not a number.",
            "The gross is 1,191.50, but the net (100.00) plus the tax (19.00) comes to 119.00. They may differ by 0.01.",
            "The sum net is 4.00, but the qty (1) times the price (3.00) comes to 3.00.",
            "This must be a whole number.",
            "Only one bulk row is allowed. The number of rows where the qty is more than 5 (2) must be at most 1.",
        ]
    );
}

#[tokio::test]
async fn a_warning_follows_the_edits_and_has_the_documents_marks() {
    let (review, _office) = order_of(german("")).await;
    assert_eq!(review.work("a").await.unwrap().warnings, []);
    let checked = review.check("a", &Draft::new().set("gross", "6000")).await;
    let warning = checked.unwrap().warnings.remove(0).message;
    assert_eq!(warning, "The gross (6.000,00) must be less than 5.000,00.");
}

#[tokio::test]
async fn a_field_is_labelled_by_its_description_or_its_key() {
    let labels = order_of("").await.0.field_labels();
    let labels = ["order_no", "issued", "rows.*.sum_net"].map(|path| labels[path].clone());
    assert_eq!(
        labels,
        ["Order no. as printed", "The issue date", "Sum net"]
    );
}

#[tokio::test]
async fn a_selection_is_read_as_grounding_reads_it() {
    let text = "Menge 1.000\nPreis 1.500 €\nSumme 2.054,-\nRabatt 12,50-\nNetto 1 420,00\nam 3. März 2026\nOak\n  Ltd";
    let (review, _office) = order_of(german(text)).await;
    for (path, selected, json) in [
        ("net", "1.000", "1000"),
        ("net", "1.500 €", "1500"),
        ("net", "2.054,-", "2054"),
        ("net", "12,50-", "-12.50"),
        ("net", "420,00", "1420"),
        ("due", "März", r#""2026-03-03""#),
        ("order_no", "Oak\n  Ltd", r#""Oak Ltd""#),
    ] {
        let start = text.find(selected).unwrap();
        let selection = Selection::Span(start..start + selected.len());
        assert_eq!(
            review.read("a", path, selection).await.unwrap(),
            json,
            "{selected}"
        );
    }
    for (typed, json) in [("1.000", "1000"), ("2.054,-", "2054"), ("1.55", "1.55")] {
        let draft = Draft::new().set("net", format!("{typed:?}"));
        assert_eq!(
            review.check("a", &draft).await.unwrap().supplied[0].json,
            json
        );
    }
    let word = review.read("a", "net", Selection::Span(0..5)).await;
    assert!(matches!(word, Err(Error::Unreadable(why)) if why == "“Menge” is not a number."));
    let outside = review.read("a", "net", Selection::Span(0..999)).await;
    assert!(matches!(outside, Err(Error::Request(_))));
}

#[tokio::test]
async fn without_a_locale_a_figure_is_read_by_the_documents_habits_or_not_at_all() {
    for (text, json) in [
        ("1.000 zu 12,50 €", Some("1000")),
        ("1.000 and no more", None),
    ] {
        let (review, _office) = order_of(text).await;
        for selection in [Selection::Span(0..5), Selection::Typed("1.000".to_owned())] {
            assert_eq!(
                review.read("a", "net", selection).await.ok().as_deref(),
                json
            );
        }
    }
}

#[tokio::test]
async fn what_is_no_date_cannot_be_waived_under_a_json_schema_either() {
    let schema = r#"{"title":"Order","properties":{"due":{"type":"string","format":"date"}}}"#;
    let (office, mut letter) = (Office::new(), letter_of::<Order>("", &[ORDER]).await);
    letter.record = Some(r#"{"due":"morgen"}"#.to_owned());
    let mut json: serde_json::Value = letter.to_json().parse().unwrap();
    json["origin"].take();
    office
        .post("a", &serde_json::from_value(json).unwrap())
        .await;
    let schema = Schema::from_json_schema(schema).unwrap();
    let review = Review::open_json(&schema, office.store.clone(), office.folder.path()).unwrap();
    let problem = review.work("a").await.unwrap().problems.remove(0);
    assert!(!problem.can_be_waived);
    let waived = Draft::new().waive(problem.name, "it says so");
    let approval = review.approve("a", &waived, "clerk-1", "").await;
    assert!(matches!(approval, Err(Error::Invalid(_))));
}
