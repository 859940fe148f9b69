//! Rows that gave no item.

use repair_core::provider::Scripted;
use repair_core::{Completeness, Extractable, Extractor, Part};
use repair_tests::statement::{Reader, Row, print, read, rows};
use serde_json::{Value, json};

use crate::long::{list, missed, values};

#[tokio::test]
async fn a_short_list_takes_one_request_and_a_skipped_row_one_more() {
    let rows = rows(1, 12, 5, 0.0);
    let model = Reader::listing(read);
    assert!(list::<Row>(&model, &print(&rows)).await.is_complete());
    assert_eq!(model.calls(), 1);

    for skipped in [0, 5, 11] {
        let model = Reader::listing(move |text| {
            let mut rows = read(text);
            if rows.len() == 12 {
                rows.remove(skipped);
            }
            rows
        });
        let listing = list::<Row>(&model, &print(&rows)).await;
        assert_eq!(
            (values(&listing), listing.is_complete(), model.calls()),
            (rows.clone(), true, 2)
        );
    }
}

#[tokio::test]
async fn a_row_that_never_gives_an_item_is_named() {
    let mut rows = rows(2, 400, 50, 0.0);
    rows[222].payee = "Shy Baker".into();
    let model = Reader::listing(|text| {
        read(text)
            .into_iter()
            .filter(|row| row["payee"] != "Shy Baker")
            .collect()
    });
    let text = print(&rows);
    let listing = list::<Row>(&model, &text).await;
    let shy = rows.remove(222);
    assert_eq!(values(&listing), rows);
    assert_eq!(
        missed(&listing, &text),
        [format!("{:14}{:>10.2}", shy.payee, shy.amount)]
    );
    assert_eq!(listing.completeness(), Completeness::Incomplete);
}

#[tokio::test]
async fn lines_in_another_form_are_rows_if_they_hold_an_item() {
    let rows = "## Fund\nOak Books    12.50\nElm Tools    80.00\n";
    let wide = rows.replace("0\n", "0    A7    19 %\n");
    let model = Reader::listing(move |text| {
        let mut rows = read(rows);
        rows.retain(|row| text.contains(row["payee"].as_str().unwrap()));
        rows
    });
    let model = model.with_items_where(|_, line| !line.starts_with("Sum"));
    let totals = wide.clone() + &"Sum of 2 lines    92.50\n".repeat(9);
    assert!(list::<Row>(&model, &totals).await.is_complete());
    for count in [1, 8] {
        let text = wide.clone() + &"Postage    4.00    B    none\n".repeat(count);
        assert_eq!(list::<Row>(&model, &text).await.missed.len(), count);
    }
}

#[tokio::test]
async fn a_first_part_that_gave_nothing_is_known_by_the_rows_of_the_others() {
    let rows = rows(3, 400, 50, 0.0);
    let is_first = std::sync::atomic::AtomicBool::new(true);
    let model = Reader::listing(move |text| {
        let is_first = is_first.swap(false, std::sync::atomic::Ordering::SeqCst);
        if is_first { Vec::new() } else { read(text) }
    });
    let listing = list::<Row>(&model, &print(&rows)).await;
    assert!(listing.is_complete() && values(&listing) == rows);
}

#[tokio::test]
async fn a_table_that_gave_nothing_at_all_is_missed_and_a_letter_is_not() {
    let model = Reader::listing(|_| Vec::new());
    let refusing = Reader::new(|_, _| Ok("Sorry, no idea.".into()));
    for count in [1, 3, 30] {
        let table = print(&rows(3, count, 50, 0.0));
        for model in [&model, &refusing] {
            let listing = list::<Row>(model, &table).await;
            assert_eq!(listing.completeness(), Completeness::Incomplete, "{count}");
        }
    }
    for text in ["Nothing was paid in March.", ""] {
        assert!(list::<Row>(&model, text).await.is_complete());
    }
}

#[tokio::test]
async fn a_part_with_no_items_may_answer_in_prose() {
    let rows = rows(4, 200, 50, 0.0);
    let terms = "The bank may change these terms, and will then write to the holder.\n".repeat(150);
    let text = format!("{terms}\n{}\n{terms}", print(&rows));
    for nothing in [
        "There are no payments here.",
        "null",
        "{}",
        r#"{"items": null}"#,
        "I found 0 rows [none].",
    ] {
        let model = Reader::new(move |text, _| {
            let rows = read(text);
            Ok(if rows.is_empty() {
                nothing.into()
            } else {
                Value::from(rows).to_string().into()
            })
        });
        let listing = list::<Row>(&model, &text).await;
        assert!(
            listing.is_complete() && values(&listing) == rows,
            "{nothing}"
        );
    }
}

#[tokio::test]
async fn without_a_grounded_field_or_a_text_completeness_is_unknown() {
    #[derive(Clone, Debug, PartialEq, Extractable)]
    struct Bare {
        payee: String,
        amount: f64,
    }
    let rows = rows(5, 500, 50, 0.2);
    let listing = list::<Bare>(&Reader::listing(read), &print(&rows)).await;
    let amounts = listing.items.iter().map(|item| item.value.amount);
    assert!(amounts.eq(rows.iter().map(|row| row.amount)));
    assert_eq!(
        (listing.completeness(), listing.is_complete()),
        (Completeness::Unknown, false)
    );

    let extractor = Extractor::new(Scripted::new([json!([rows[0], rows[0]]).to_string()]));
    let listing = extractor
        .allow_unchecked(true)
        .extract_all::<Row>(Part::image("image/png", *b"PNG"))
        .await
        .unwrap();
    assert_eq!(
        (listing.items.len(), listing.completeness()),
        (2, Completeness::Unknown)
    );
    assert!(!listing.items[0].evidence[0].is_verified());
}

#[tokio::test]
async fn a_line_on_which_only_another_part_saw_an_item_is_asked_about() {
    #[derive(Extractable)]
    #[extract(grounded)]
    struct Debt {
        payee: String,
        amount: Option<f64>,
    }
    // The heading is the first part's own, and is carried into the last.
    let heading = "# Also owed to Zed Mill";
    let mut rows = rows(2, 400, 400, 0.0);
    rows[399].payee = "Last Baker".into();
    let text = format!("{heading}\n\n{}", print(&rows));
    let model = Reader::listing(|text| {
        let mut rows = read(text);
        if text.contains("Last Baker") {
            rows.insert(0, json!({"payee": "Zed Mill", "amount": null}));
        }
        rows
    });
    let listing = list::<Debt>(&model.clone().with_items_where(|_, _| true), &text).await;
    assert_eq!(missed(&listing, &text), [heading]);

    let denying = model.with_items_where(|number, _| number > 1);
    assert!(list::<Debt>(&denying, &text).await.is_complete());
}
