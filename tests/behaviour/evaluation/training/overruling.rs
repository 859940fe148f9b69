use repair_core::evaluate::{Labelled, TrainOptions};
use repair_core::{Code, Extractable, Extractor, Issues};
use serde_json::{Value, json};

use super::{
    Bill, Told, UNSEEN_LAYOUT, bill, bills, gated, right_gate, score, unseen_bill, valid,
    weak_gate, with_total,
};
use crate::evaluation::status;

#[tokio::test]
async fn a_weak_model_is_overruled_and_the_record_says_so() {
    let (gate, text) = (weak_gate().await, unseen_bill());
    // The first is another printed number, and the second is made up.
    for said in [170, 777] {
        let done = valid(gated(&gate, &text, with_total(said)).await);
        assert_eq!(json!(done.value.total), 190.5);
        let [replaced] = done.transcript.replaced() else {
            panic!("{:?}", done.transcript.replaced())
        };
        assert_eq!(replaced.path, "total");
        assert_eq!(
            (&replaced.before, &replaced.after),
            (&json!(said), &json!(190.5))
        );
        let evidence = done.evidence.iter().find(|it| it.path() == "total");
        assert_eq!(evidence.unwrap().span(), replaced.span);
        assert_eq!(&text[replaced.span.clone().unwrap()], "190.50");
    }
    let right = valid(gated(&gate, &text, with_total(190.5)).await);
    assert_eq!(right.transcript.replaced(), []);
}

#[tokio::test]
async fn a_model_that_never_erred_is_not_overruled_and_its_doubted_field_has_the_next_best() {
    let (gate, text) = (right_gate().await, unseen_bill());
    let outcome = gated(&gate, &text, with_total(170)).await;
    let case = outcome.case().unwrap();
    assert_eq!(status(&outcome), "low_confidence");
    assert_eq!(case.json, Some(with_total(170)));
    let doubted: Vec<_> = case
        .issues
        .iter()
        .map(|it| (it.path().to_string(), it.code()))
        .collect();
    assert_eq!(doubted[0], ("total".to_owned(), Code::LowConfidence));
    assert_eq!(case.transcript.replaced(), []);
    let mut candidates = case.transcript.candidates().iter();
    let best = candidates.find(|it| it.path == "total").unwrap();
    assert_eq!(best.value, 190.5);
    assert_eq!(&text[best.span.clone().unwrap()], "190.50");
}

#[tokio::test]
async fn a_layout_that_it_never_saw_scores_lower() {
    for gate in [right_gate().await, weak_gate().await] {
        let known = gated(&gate, &unseen_bill(), with_total(190.5)).await;
        let unknown = gated(&gate, UNSEEN_LAYOUT, with_total(190.5)).await;
        assert!(score(&unknown) < score(&known));
        assert_eq!(
            (status(&known), status(&unknown)),
            ("valid", "low_confidence")
        );
        assert_eq!(unknown.case().unwrap().json, Some(with_total(190.5)));
    }
}

#[tokio::test]
async fn no_value_is_put_in_that_a_rule_or_a_validator_refuses() {
    let gate = weak_gate().await;
    let too_much = unseen_bill().replace("190.50", "9190.50");
    let outcome = gated(&gate, &too_much, with_total(170)).await;
    assert_eq!(status(&outcome), "low_confidence");
    assert_eq!(outcome.case().unwrap().json, Some(with_total(170)));

    let is_small = |bill: &Bill| {
        let issues = if bill.total < 180.0 {
            Issues::new()
        } else {
            "is over budget".into()
        };
        async { Ok(issues) }
    };
    let extractor = Told::saying(with_total(170)).validator(is_small).gate(gate);
    let outcome = extractor.extract::<Bill>(unseen_bill()).await.unwrap();
    assert_eq!(status(&outcome), "low_confidence");
    assert_eq!(outcome.case().unwrap().json, Some(with_total(170)));
}

#[tokio::test]
async fn a_broken_check_is_mended_from_the_usual_place_and_never_hides_a_misprint() {
    #[derive(Debug, Extractable)]
    #[extract(grounded, check(total == net + tax))]
    struct Sum {
        net: f64,
        tax: f64,
        total: f64,
    }
    let record = |net: u32, total: u32| json!({"net": net, "tax": 20, "total": total});
    let text = |net: u32, total: u32| {
        let limit = net + 20 + net % 7;
        format!("Bill\nNet {net}.00\nTax 20.00\nTotal {total}.00\nYour limit is {limit}.00\n")
    };
    let label =
        |net: u32| Labelled::new(net.to_string(), text(net, net + 20), record(net, net + 20));
    let labels: Vec<_> = (100..160).map(label).collect();
    let model = Told::new(&labels, |number, answer| {
        if number % 3 == 0 {
            answer["total"] = answer["net"].clone();
        }
    });
    let gate = Extractor::new(model).train::<Sum>(&labels, 0.1).await;
    let gate = gate.unwrap();

    let mistaken = Told::saying(record(211, 211)).gate(gate.clone());
    let done = valid(mistaken.extract::<Sum>(text(211, 231)).await.unwrap());
    assert_eq!(json!(done.value.total), 231.0);
    assert_eq!(done.transcript.replaced()[0].before, 211);

    // The total is misprinted, and the limit of 230 would make the check hold.
    let faithful = Told::saying(record(210, 320)).gate(gate);
    let outcome = faithful.extract::<Sum>(text(210, 320)).await.unwrap();
    assert_eq!(outcome.case().unwrap().json, Some(record(210, 320)));
}

#[tokio::test]
async fn a_training_does_not_warn_of_scores_that_its_gate_can_do_without() {
    let labels = bills(40);
    let extractor = Extractor::new(Told::right(&labels)).confidence(true);
    let training = extractor.train_with::<Bill>(&labels, TrainOptions::new(0.1));
    let training = training.await.unwrap();
    assert!(training.gate.is_ok());
    assert_eq!(training.warnings(), [""; 0]);
}

#[tokio::test]
async fn what_the_model_says_is_absent_is_not_filled_in() {
    let gate = weak_gate().await;
    let outcome = gated(&gate, &unseen_bill(), with_total(Value::Null)).await;
    assert_eq!(status(&outcome), "information_absent");
    assert_eq!(outcome.transcript().candidates()[0].value, 190.5);
}

#[tokio::test]
async fn a_document_too_long_to_rank_whole_keeps_the_models_values() {
    let gate = weak_gate().await;
    let text = unseen_bill() + &"Terms apply to all of it\n".repeat(3000);
    let outcome = gated(&gate, &text, with_total(170)).await;
    assert_eq!(status(&outcome), "low_confidence");
    assert_eq!(outcome.case().unwrap().json, Some(with_total(170)));
}

#[derive(Debug, Extractable)]
struct Order {
    #[extract(grounded)]
    buyer: String,
    #[extract(grounded)]
    amount: u32,
}

/// Trains on 40 of the orders with a model that gives `mistake` on every other one, and tries the 41st.
async fn mended(
    text: fn(&str, usize) -> String,
    buyers: &[&str],
    mistake: fn(&str) -> Value,
) -> Order {
    let order = |number: usize| {
        // The last buyer is a new one.
        let buyer = buyers[if number == 40 {
            buyers.len() - 1
        } else {
            number % (buyers.len() - 1)
        }];
        let buyer = format!("{buyer}{}", 10 + number);
        let record = json!({"buyer": buyer, "amount": 500 + number});
        Labelled::new(number.to_string(), text(&buyer, 500 + number), record)
    };
    let orders: Vec<_> = (0..=40).map(order).collect();
    let extractor = Extractor::new(Told::new(&orders, |number, answer| {
        if number % 2 == 0 {
            *answer = mistake(answer["buyer"].as_str().unwrap());
        }
    }));
    let gate = extractor.train::<Order>(&orders[..40], 0.1).await.unwrap();
    let outcome = extractor
        .gate(gate)
        .extract::<Order>(&orders[40].document)
        .await;
    valid(outcome.unwrap()).value
}

#[tokio::test]
async fn a_cell_is_known_by_its_header_and_a_text_runs_down_its_column() {
    let table = |buyer: &str, amount: usize| {
        let (name, street) = buyer.split_once(", ").unwrap();
        let mut columns = [("Freight", 900), ("Amount", amount), ("Deposit", 300)];
        columns.rotate_left(amount % 3);
        let headers = columns.map(|(header, _)| format!("{header:10}")).concat();
        let cells = columns.map(|(_, cell)| format!("{cell:<10}")).concat();
        let name = format!("{name},");
        format!(
            "Buyer               Seller\n{name:20}Acme\n{street:20}Dock 1\n\n{headers}\n{cells}\n"
        )
    };
    let buyers = [
        "Ann Lee, Elm St ",
        "Bo Chan, High Rd ",
        "Cy Ott, Quay ",
        "Di Fox, Elm St ",
    ];
    let partial = |buyer: &str| json!({"buyer": buyer.split(',').next(), "amount": 900});
    let order = mended(table, &buyers, partial).await;
    assert_eq!((&*order.buyer, order.amount), ("Di Fox, Elm St 50", 540));
}

#[tokio::test]
async fn a_script_without_spaces_is_learned_too() {
    let slip = |buyer: &str, amount| {
        format!("注文書\n購入者：{buyer}\n送料：900円\n合計金額：{amount}円\n")
    };
    let heading = |_: &str| json!({"buyer": "注文書", "amount": 900});
    let order = mended(
        slip,
        &["山田商店", "佐藤工業", "鈴木電機", "高橋物産"],
        heading,
    )
    .await;
    assert_eq!((&*order.buyer, order.amount), ("高橋物産50", 540));
}

#[derive(Debug, Extractable)]
#[allow(dead_code, reason = "only the JSON is looked at")]
pub(super) struct Sorted {
    total: f64,
    urgency: Urgency,
    charges: Vec<f64>,
}

#[derive(Debug, Extractable)]
enum Urgency {
    Low,
    High,
}

pub(super) fn sorted_bills(count: usize) -> Vec<Labelled> {
    let sorted = |number| {
        let mut label = bill(number);
        let charges = json!([100 + number, 20.5]);
        label.record =
            json!({"total": label.record["total"], "urgency": "Low", "charges": charges});
        label
    };
    (0..count).map(sorted).collect()
}

#[tokio::test]
async fn a_category_and_rows_are_scored_by_how_often_the_model_was_right_and_never_changed() {
    let labels = sorted_bills(41);
    let extractor = Extractor::new(Told::new(&labels, |number, answer| match number {
        40 => answer["charges"] = json!([140]),
        _ if number % 4 == 0 => answer["urgency"] = json!("High"),
        _ => {}
    }));
    let training = extractor.train_with::<Sorted>(&labels[..40], TrainOptions::new(0.5));
    let training = training.await.unwrap();
    let fields = training.fields.iter();
    let fields: Vec<_> = fields
        .map(|it| {
            (
                &*it.column,
                it.model.count,
                it.ranker.map(|it| it.count),
                it.both.count,
            )
        })
        .collect();
    assert_eq!(
        fields,
        [
            ("total", 40, Some(40), 40),
            ("urgency", 30, None, 30),
            ("charges", 80, None, 80)
        ]
    );

    let extractor = extractor.gate(training.gate.unwrap());
    let done = valid(
        extractor
            .extract::<Sorted>(&labels[40].document)
            .await
            .unwrap(),
    );
    assert_eq!(done.value.charges.len(), 1);
    assert!((0.7..0.8).contains(&done.confidence.of("urgency").unwrap()));
    assert!(done.confidence.of("charges").unwrap() > 0.95);
}

#[tokio::test]
async fn a_training_tells_what_to_expect() {
    let labels = bills(40);
    let extractor = Extractor::new(Told::weak(&labels));
    let training = extractor
        .train_with::<Bill>(&labels, TrainOptions::new(0.1))
        .await
        .unwrap();
    let records = &training.records;
    assert_eq!((records.model.count, records.both.count), (20, 40));
    assert_eq!(
        (
            training.coverage.passed.count,
            training.coverage.wrong.count
        ),
        (40, 0)
    );
    assert_eq!(
        (training.report.valid_but_wrong(), training.skipped.count),
        (20, 0)
    );
    let curve = training
        .curve
        .iter()
        .map(|it| (it.labels, it.coverage.passed.count));
    assert_eq!(curve.collect::<Vec<_>>(), [(10, 0), (20, 0), (40, 40)]);
}
