//! One record from a document that does not fit the window.

use std::fmt::Write;

use jiff::civil::{Date, date};
use repair_core::dead_letter::Jsonl;
use repair_core::provider::{Fault, ModelError, Scripted};
use repair_core::{
    Cited, Code, Document, Expects, Extractable, Extractor, Outcome, Reply, Request, Status, Stop,
    Usage,
};
use repair_tests::statement::{Reader, Row, print, read, rows};
use serde_json::{Value, json};

use crate::long::{extractor, fault};

#[derive(Debug, Extractable)]
#[extract(check(total == sum(lines.amount)))]
struct Bill {
    #[extract(grounded)]
    number: String,
    #[extract(length = 100..)]
    lines: Vec<Row>,
    #[extract(grounded)]
    total: Option<f64>,
}

fn after<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    text.split_once(label)?.1.split_whitespace().next()
}

fn bill(rows: &[Row], excess: f64) -> String {
    let total = rows.iter().map(|row| row.amount).sum::<f64>() + excess;
    format!("Bill no. B-17\n{}\nTotal due: {total:.2}\n", print(rows))
}

fn read_bill(text: &str) -> Value {
    let total = after(text, "Total due: ").map(|it| it.parse::<f64>().unwrap());
    let lines = read(text)
        .into_iter()
        .filter(|row| row["payee"] != "Shy Baker");
    json!({"number": after(text, "Bill no. "), "lines": lines.take(60).collect::<Value>(), "total": total})
}

/// Refuses a document of more than 5,000 bytes.
fn narrow(
    answer: impl Fn(&str, &Request) -> Result<Reply, ModelError> + Send + Sync + 'static,
) -> Reader {
    Reader::new(move |text, request| match text.len() {
        ..=5000 => Ok(answer(text, request)?.with_usage(Usage::new(10, 1))),
        _ => Err(fault(Fault::ContextOverflow)),
    })
}

fn clerk() -> Reader {
    narrow(|text, _| Ok(read_bill(text).to_string().into()))
}

fn codes<T>(outcome: &Outcome<T>) -> (Status, Vec<(String, Code)>) {
    let case = outcome.case().unwrap();
    let issues = case
        .issues
        .iter()
        .map(|it| (it.path().to_string(), it.code()));
    (case.status, issues.collect())
}

#[tokio::test]
async fn lines_are_joined_and_checked_as_one_list() {
    let (rows, model) = (rows(1, 700, 90, 0.1), clerk());
    let text = bill(&rows, 0.0);
    let done = extractor(&model)
        .extract::<Bill>(&text)
        .await
        .unwrap()
        .into_result()
        .unwrap();
    assert!(done.value.lines == rows && done.value.number == "B-17" && done.value.total.is_some());
    assert!(done.passed_over().is_empty() && done.unchecked.is_empty());
    assert_eq!(
        done.evidence.last().unwrap().span().unwrap().end,
        text.len() - 1
    );
    let parts = done.transcript.parts().iter();
    let answered = parts.filter(|part| !part.attempts().is_empty()).count();
    assert_eq!(done.transcript.usage().total(), 11 * answered as u64);
    assert_eq!(model.calls(), 16);

    let outcome = extractor(&model)
        .extract::<Bill>(bill(&rows, 1.0))
        .await
        .unwrap();
    assert_eq!(codes(&outcome).1, [("total".into(), Code::CrossField)]);
}

#[tokio::test]
async fn a_rule_over_all_rows_waits_for_the_whole_record() {
    #[derive(Debug, Extractable)]
    #[extract(check(all(lines.amount > 0 && len(lines) == 700)), review(check(len(lines) > 600)))]
    struct Totalled {
        #[extract(grounded)]
        number: String,
        lines: Vec<Row>,
        #[extract(grounded)]
        total: Option<f64>,
        #[extract(computed = count(lines))]
        rows: u32,
    }
    let model = clerk();
    let text = bill(&rows(1, 700, 90, 0.1), 0.0);
    let outcome = extractor(&model).extract::<Totalled>(&text).await.unwrap();
    let done = outcome.into_result().unwrap();
    assert_eq!(done.value.rows, 700);
    assert!(
        done.transcript
            .parts()
            .iter()
            .all(|part| part.attempts().len() <= 1)
    );
}

#[tokio::test]
async fn a_record_that_outgrows_the_reply_is_split_too() {
    let model = Reader::new(|text, _| {
        let reply = Reply::new(Value::from(read(text)).to_string());
        Ok(if text.len() > 3000 {
            reply.with_stop(Stop::TokenCap)
        } else {
            reply
        })
    });
    let rows = rows(2, 400, 90, 0.1);
    let outcome = extractor(&model)
        .extract::<Vec<Row>>(print(&rows))
        .await
        .unwrap();
    assert!(outcome.into_result().unwrap().value == rows);
}

#[tokio::test]
async fn a_record_that_lacks_a_row_names_it_and_is_not_valid() {
    let mut rows = rows(3, 400, 90, 0.0);
    rows[222].payee = "Shy Baker".into();
    let text = format!("Bill no. B-17\n{}", print(&rows));
    let model = clerk().with_items_where(|_, _| true);
    let outcome = extractor(&model).extract::<Bill>(&text).await.unwrap();
    assert_eq!(
        codes(&outcome),
        (Status::RowsMissed, vec![("lines".into(), Code::Missing)])
    );
    let [left] = outcome.case().unwrap().missed() else {
        panic!("{:?}", outcome.case().unwrap().missed())
    };
    assert!(text[left.span.clone()].starts_with("Shy Baker") && left.span.len() == 24);

    let text = print(&rows[215..230]);
    let reply = read_bill(&text)["lines"].to_string();
    let model = Scripted::new([&reply, &reply]).with_item_lines(1..30);
    let outcome = Extractor::new(model)
        .extract::<Vec<Row>>(&text)
        .await
        .unwrap();
    assert_eq!(outcome.case().unwrap().missed().len(), 1);
}

#[tokio::test]
async fn an_amount_that_only_another_part_prints_is_not_valid() {
    let rows = rows(4, 400, 90, 0.0);
    let (wrong, far) = (rows[10].amount, rows[390].amount);
    let model = narrow(move |text, _| {
        let mut rows = read(text);
        for row in rows.iter_mut().filter(|row| row["amount"] == wrong) {
            row["amount"] = far.into();
        }
        Ok(Value::from(rows).to_string().into())
    });
    let extractor = extractor(&model).patch_above(usize::MAX);
    let outcome = extractor.extract::<Vec<Row>>(print(&rows)).await.unwrap();
    assert_eq!(
        codes(&outcome),
        (
            Status::Unverified,
            vec![("10.amount".into(), Code::Ungrounded)]
        )
    );
}

#[tokio::test]
async fn a_part_that_was_not_read_leaves_no_valid_record() {
    let text = format!("Bill no. B-17\n{}Poison\n", print(&rows(5, 400, 90, 0.0)));
    let failing = |reply: fn() -> Result<Reply, ModelError>| {
        narrow(move |text, _| {
            if text.contains("Poison") {
                reply()
            } else {
                Ok(read_bill(text).to_string().into())
            }
        })
    };
    let down = extractor(&failing(|| Err(fault(Fault::Unavailable))));
    let error = down.extract::<Bill>(&text).await.unwrap_err();
    assert!(error.usage().total() > 0 && error.transcript().unwrap().source().unwrap() == text);

    let garbled = extractor(&failing(|| Ok("{oops: [".into())));
    assert_eq!(
        codes(&garbled.extract::<Bill>(&text).await.unwrap()).0,
        Status::Stalled
    );
    let poor = extractor(&clerk()).token_budget(20);
    assert_eq!(
        codes(&poor.extract::<Bill>(&text).await.unwrap()).0,
        Status::BudgetSpent
    );
}

#[derive(Debug, Extractable)]
struct Agreement {
    #[extract(grounded)]
    date: Date,
    #[extract(grounded)]
    law: String,
    #[extract(grounded)]
    parties: Vec<String>,
    is_mutual: Option<Cited<bool>>,
}

fn agreement(middle: &str, end: &str) -> String {
    let mut text = "Agreement\n\nOakline and Elmworks make this agreement, and it takes effect on 2025-03-04 as both of them wish.\n".to_owned();
    for clause in 0..120 {
        _ = writeln!(
            text,
            "\nEach shall keep the secrets of the other, and shall return all papers when it is asked to do so."
        );
        text += if clause == 60 { middle } else { "" };
    }
    text + "\nAny notice is to be sent by post to Oakline, at the address that it has last made known.\n"
        + end
}

const LAW: &str = "It is under the law of Iowa and no other.\n";

fn read_agreement(text: &str) -> Reply {
    let parties = ["Oakline", "Elmworks"]
        .into_iter()
        .filter(|it| text.contains(it));
    let quote = ["both of them", "Each shall"]
        .into_iter()
        .find(|it| text.contains(it));
    let record = json!({
        "date": after(text, "effect on "),
        "law": after(text, "law of "),
        "parties": parties.collect::<Value>(),
        "is_mutual": quote.map(|quote| json!({"quote": quote, "value": true})),
    });
    if text.contains("Oakline") || text.contains("effect") {
        record.to_string().into()
    } else {
        "This part says nothing of the kind.".into()
    }
}

#[tokio::test]
async fn a_part_may_lack_any_field_and_the_merged_record_may_not() {
    let mut model = Reader::new(|text, request| {
        assert!(text.len() < 5000 && request.attempt == 1);
        assert!(
            request.system.contains("law: string | null"),
            "{}",
            request.system
        );
        Ok(read_agreement(text))
    });
    model.window = Some(2048);
    let outcome = extractor(&model)
        .extract::<Agreement>(agreement("", LAW))
        .await
        .unwrap();
    let done = outcome.into_result().unwrap();
    assert_eq!(
        (done.value.date, &*done.value.law),
        (date(2025, 3, 4), "Iowa")
    );
    assert_eq!(done.value.parties, ["Oakline", "Elmworks"]);
    assert!(done.passed_over().is_empty() && done.value.is_mutual.unwrap().value);
    // Four parts, and one reading of the passages that name the parties.
    assert_eq!(model.calls(), 5);

    let outcome = extractor(&model)
        .extract::<Agreement>(agreement("", ""))
        .await
        .unwrap();
    assert_eq!(
        codes(&outcome),
        (
            Status::InformationAbsent,
            vec![("law".into(), Code::Absent)]
        )
    );
    let supplied = extractor(&model).missing_source(|_| async { Ok(Some(Document::from(LAW))) });
    assert!(
        supplied
            .extract::<Agreement>(agreement("", ""))
            .await
            .unwrap()
            .case()
            .is_none()
    );
}

#[tokio::test]
async fn parts_that_disagree_go_to_a_second_reading_or_to_a_person() {
    let text = agreement(
        "An older lease, which this one leaves as it is, took effect on 2019-07-01 and still runs.\n",
        LAW,
    );
    let judge = |verdict: &'static str| {
        narrow(move |text, request| {
            if request.expects != Expects::SecondReading {
                return Ok(read_agreement(text));
            }
            assert!(text.contains("2025-03-04") && text.contains("2019-07-01"));
            Ok(verdict.into())
        })
    };
    for (verdict, day) in [
        (r#"{"date": "2025-03-04"}"#, date(2025, 3, 4)),
        (r#"{"date": "1 July 2019"}"#, date(2019, 7, 1)),
    ] {
        let outcome = extractor(&judge(verdict))
            .extract::<Agreement>(&text)
            .await
            .unwrap();
        assert_eq!(outcome.into_result().unwrap().value.date, day);
    }

    let folder = tempfile::tempdir().unwrap();
    let store = Jsonl::open(folder.path().join("letters.jsonl")).unwrap();
    for extractor in [
        extractor(&judge(r#"{"date": "2001-01-01"}"#)),
        extractor(&judge(r#"{"date": "2025-03-04"}"#)).second_reading_budget(0),
    ] {
        let extractor = extractor.dead_letters(store.clone());
        let outcome = extractor.extract::<Agreement>(&text).await.unwrap();
        assert_eq!(
            codes(&outcome),
            (Status::PartsDisagree, vec![("date".into(), Code::Disputed)])
        );
        // The merged record passes every rule, and still no replay may hand it over.
        let replay = extractor.replay::<Agreement>(&store);
        replay
            .run(|_, _| async { Err("it was handed over".into()) })
            .await
            .unwrap();
    }
}

/// Takes each name that the text has for a party, unless it can see that the name is none.
fn read_parties(text: &str) -> Reply {
    let is_party = |name: &&str| {
        let is_only_signatory = *name == "Birchgate" && text.contains("make this agreement");
        text.contains(name) && !is_only_signatory && !text.contains(&format!("{name} withdraws"))
    };
    let parties = ["Oakline", "Elmworks", "Birchgate"]
        .into_iter()
        .filter(is_party);
    let record = json!({
        "date": after(text, "effect on "),
        "law": after(text, "law of "),
        "parties": parties.collect::<Value>(),
    });
    record.to_string().into()
}

#[tokio::test]
async fn a_list_from_prose_is_settled_against_every_passage_that_names_an_element() {
    for (end, parties) in [
        (
            "It is signed by Birchgate, who acts as the agent of both sides.\n",
            &["Oakline", "Elmworks"][..],
        ),
        (
            "By this rider Elmworks withdraws from all that was agreed above.\n",
            &["Oakline"],
        ),
    ] {
        let model = narrow(|text, _| Ok(read_parties(text)));
        let text = agreement("", &format!("{LAW}{end}"));
        let outcome = extractor(&model).extract::<Agreement>(text).await.unwrap();
        assert_eq!(outcome.into_result().unwrap().value.parties, parties);
    }
}

#[tokio::test]
async fn signatures_do_not_make_rows_of_a_list_from_prose() {
    let model = narrow(|text, _| Ok(read_parties(text)));
    let text = agreement("", &format!("{LAW}\nOakline\n\nElmworks\n\nBirchgate\n"));
    let text = text.replace("by post to Oakline", "by post");
    let outcome = extractor(&model).extract::<Agreement>(text).await.unwrap();
    let parties = outcome.into_result().unwrap().value.parties;
    assert_eq!(parties, ["Oakline", "Elmworks"]);
}

#[tokio::test]
async fn an_element_that_only_a_neighbouring_part_noticed_is_kept() {
    // The heading is the first part's own, and is carried into the others.
    let text = agreement("", LAW).replace("Oakline and Elmworks make", "They make");
    let text = text.replace("by post to Oakline", "by post");
    let text = text.replacen("Agreement", "# Agreement with Oakline", 1);
    let model = narrow(|text, _| {
        let is_first_part = text.contains("They make") && text.len() > 2000;
        Ok(read_parties(&if is_first_part {
            text.replace("Oakline", "")
        } else {
            text.to_owned()
        }))
    });
    let outcome = extractor(&model).extract::<Agreement>(text).await.unwrap();
    assert_eq!(outcome.into_result().unwrap().value.parties, ["Oakline"]);
}

#[tokio::test]
async fn a_list_from_prose_that_no_reading_confirms_goes_to_a_person() {
    let text = agreement(
        "",
        &format!("{LAW}It is signed by Birchgate, who is the agent.\n"),
    );
    let answers: [fn() -> Result<Reply, ModelError>; 3] = [
        || Err(fault(Fault::Unavailable)),
        || Ok(r#"{"parties": []}"#.into()),
        || Ok(r#"{"parties": ["Oakline", "the agent"]}"#.into()),
    ];
    for answer in answers {
        let model = narrow(move |text, _| {
            let has_all_passages = text.contains("Elmworks") && text.contains("Birchgate");
            if has_all_passages {
                answer()
            } else {
                Ok(read_parties(text))
            }
        });
        let outcome = extractor(&model).extract::<Agreement>(&text).await.unwrap();
        let disputed = vec![("parties".into(), Code::Disputed)];
        assert_eq!(codes(&outcome), (Status::PartsDisagree, disputed));
    }
}
