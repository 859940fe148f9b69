//! No row is lost or doubled, whatever the window, the layout and the model's lapses.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;
use repair_core::provider::Fault;
use repair_tests::statement::{Reader, Row, print, read, rows};
use serde_json::{Value, json};

use crate::long::{fault, list, values};

/// A row takes three lines here, so parts overlap.
fn print_cards(rows: &[Row], gap: &str) -> String {
    let (mut text, mut account) = (String::new(), "");
    for row in rows {
        if account != row.account {
            account = &row.account;
            _ = writeln!(text, "## {account}");
        }
        _ = write!(
            text,
            "Payee: {}\nPaid by: card\nAmount: {:.2}\n{gap}",
            row.payee, row.amount
        );
    }
    text
}

/// A card that is cut off is given as far as it is shown.
fn read_cards(text: &str) -> Vec<Value> {
    let (mut cards, mut account, mut is_open) = (Vec::new(), None, false);
    for line in text.lines() {
        account = line.strip_prefix("## ").or(account);
        if let Some(payee) = line.strip_prefix("Payee: ") {
            cards.push(json!({"account": account, "payee": payee, "amount": null}));
            is_open = true;
        } else if let Some(amount) = line.strip_prefix("Amount: ") {
            if !std::mem::take(&mut is_open) {
                cards.push(json!({"account": account, "payee": null}));
            }
            cards.last_mut().unwrap()["amount"] = amount.parse::<f64>().unwrap().into();
        }
    }
    cards
}

#[derive(Clone, Copy, Debug)]
struct Lapses {
    window: usize,
    most: usize,
    skips: f64,
    repeats: f64,
    fails: f64,
}

fn model(lapses: Lapses, read: fn(&str) -> Vec<Value>) -> Reader {
    Reader::new(move |text, _| {
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        let mut rng = Rng::with_seed(hasher.finish());
        if text.len() > lapses.window {
            return Err(fault(Fault::ContextOverflow));
        } else if rng.f64() < lapses.fails {
            return Err(fault(Fault::Unavailable));
        }
        let mut given = Vec::new();
        for row in read(text).into_iter().take(lapses.most) {
            let is_whole = !row["payee"].is_null() && !row["amount"].is_null();
            let is_repeated = is_whole && rng.f64() < lapses.repeats;
            let copies = usize::from(rng.f64() >= lapses.skips) * (1 + usize::from(is_repeated));
            given.extend(std::iter::repeat_n(row, copies));
        }
        Ok(Value::from(given).to_string().into())
    })
}

#[tokio::test]
async fn each_row_is_one_item_in_its_place_or_is_named_as_missed() {
    let mut complete = 0;
    for seed in 0..90 {
        let mut rng = Rng::with_seed(seed);
        let mut sometimes = |share: f64| if rng.bool() { share } else { 0.0 };
        let (twins, skips, repeats) = (sometimes(0.3), sometimes(0.1), sometimes(0.1));
        let lapses = Lapses {
            fails: sometimes(0.1) * f64::from(seed % 2 == 0),
            window: rng.usize(900..6000),
            most: rng.usize(15..200),
            skips,
            repeats,
        };
        let rows = rows(seed, rng.usize(30..250), rng.usize(2..80), twins);
        let (text, read) = match seed % 3 {
            0 => (print(&rows), read as fn(&str) -> _),
            1 => (print_cards(&rows, ""), read_cards as _),
            _ => (print_cards(&rows, "\n"), read_cards as _),
        };
        let Ok(listing) = crate::long::extractor(&model(lapses, read))
            .extract_all::<Row>(&text)
            .await
        else {
            assert!(lapses.fails > 0.0);
            continue;
        };
        let (mut items, mut at) = (listing.items.iter().peekable(), 0);
        for row in &rows {
            let amount = format!(" {:.2}\n", row.amount);
            at += text[at..].find(&amount).unwrap() + amount.len() - 2;
            match items.next_if(|item| item.span.as_ref().unwrap().contains(&at)) {
                Some(item) => assert_eq!(&item.value, row, "{seed}: {lapses:?}"),
                None => {
                    let is_named = listing.missed.iter().any(|it| it.span.contains(&at));
                    assert!(is_named, "{seed}: {lapses:?} lost {row:?} at {at}");
                }
            }
        }
        assert!(items.next().is_none(), "{seed}: {lapses:?} doubled a row");
        assert!(
            listing.failed.is_empty(),
            "{seed}: {lapses:?} {:?}",
            listing.failed[0].transcript.source()
        );
        if lapses.fails + lapses.skips == 0.0 {
            assert!(listing.is_complete(), "{seed}: {:?}", listing.missed);
            complete += 1;
        }
    }
    assert!(complete > 20);
}

#[tokio::test]
async fn a_list_of_equal_rows_keeps_its_length() {
    let rows = rows(1, 700, 1000, 1.0);
    let model = Reader::listing(|text| read(text).into_iter().take(60).collect());
    let listing = list::<Row>(&model, &print(&rows)).await;
    assert!(listing.is_complete() && values(&listing) == rows);
}

#[tokio::test]
async fn what_is_sent_grows_in_step_with_the_rows() {
    let mut sent = Vec::new();
    for count in [500, 5000] {
        let model = Reader::listing(|text| read(text).into_iter().take(60).collect());
        let listing = list::<Row>(&model, &print(&rows(1, count, 130, 0.02))).await;
        let parts = listing.transcript.parts().iter();
        sent.push(
            parts
                .map(|part| part.turns()[0].text().len())
                .sum::<usize>(),
        );
        assert!(listing.is_complete() && listing.items.len() == count);
    }
    assert!(sent[1] < 12 * sent[0], "{sent:?}");
}

#[tokio::test]
async fn no_text_breaks_the_splitting() {
    const PIECES: [&str; 22] = [
        "\n",
        "\r\n",
        "\x0c",
        "  ",
        "|",
        "é",
        "語",
        "12.50",
        "Oak",
        "<tr><td>",
        "</td></tr>",
        "## ",
        "**",
        "&amp;",
        "<h2>",
        "Page 3",
        ":",
        ",",
        "\u{feff}",
        "[a](b.c)",
        "<!-- x -->",
        ". ",
    ];
    let model = Reader::listing(|text| {
        let row = json!({"account": "Oak", "payee": "語", "amount": 12.5});
        vec![row; text.len() % 4]
    });
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let from = rng.usize(..5);
        let text: String = (0..rng.usize(..500))
            .map(|_| PIECES[rng.usize(from..22)])
            .collect();
        let extractor = crate::long::extractor(&model).max_tokens(1);
        let listing = extractor.extract_all::<Row>(&text).await.unwrap();
        let evidence = listing.items.iter().flat_map(|item| &item.evidence);
        let mut spans = evidence.filter_map(repair_core::Evidence::span);
        assert!(spans.all(|span| text.get(span).is_some()), "{seed}");
    }
}
