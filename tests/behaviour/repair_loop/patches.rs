//! A large record is repaired by a patch to its failing paths.

use std::collections::BTreeMap;
use std::fmt::Write;

use repair_core::{DefaultFeedback, Expects, Extractable, History, Issues, MendKind, Settings};
use serde::Serialize;
use serde_json::{Value, json};

use crate::repair_loop::{Run, run_with};

#[derive(Debug, Extractable, Serialize)]
#[extract(check(calculated_total == sum(lines.amount)))]
#[extract(check(stated_total == calculated_total, unless = conflict_detected))]
struct Invoice {
    vendor: String,
    lines: Vec<Line>,
    stated_total: u32,
    calculated_total: u32,
    #[extract(conflict)]
    conflict_detected: bool,
    #[extract(required_if = conflict_detected)]
    conflict_note: Option<String>,
}

#[derive(Debug, Extractable, Serialize)]
#[serde(deny_unknown_fields)]
struct Line {
    sku: String,
    unit: String,
    #[extract(range = 1..)]
    quantity: u32,
    #[extract(grounded)]
    amount: u32,
}

const TOTAL: u32 = 219_900;

fn line(index: u32) -> Value {
    json!({"sku": format!("K{index}"), "unit": "box", "quantity": 2, "amount": 1000 + index})
}

fn right() -> Value {
    json!({
        "vendor": "Acme", "lines": (0..200).map(line).collect::<Value>(),
        "stated_total": TOTAL, "calculated_total": TOTAL, "conflict_detected": false, "conflict_note": null,
    })
}

fn with(edit: impl FnOnce(&mut Value)) -> Value {
    let mut record = right();
    edit(&mut record);
    record
}

fn no_quantity() -> Value {
    with(|record| record["lines"][17]["quantity"] = 0.into())
}

fn run_in(settings: Settings, replies: &[Value]) -> Run<Invoice> {
    let mut document = String::from("Acme\n");
    for index in 0..200 {
        writeln!(document, "K{index} 2 box {}.00", 1000 + index).unwrap();
    }
    let text = |reply: &Value| {
        reply
            .as_str()
            .map_or_else(|| reply.to_string(), str::to_owned)
    };
    run_with(
        settings,
        format!("{document}Total {TOTAL}.00"),
        replies.iter().map(text),
    )
}

fn run(replies: &[Value]) -> Run<Invoice> {
    run_in(Settings::new(), replies)
}

#[track_caller]
fn assert_right(run: &Run<Invoice>, expects: &[Expects]) {
    assert!(json!(run.value()) == right());
    let repairs: Vec<_> = run.requests[1..]
        .iter()
        .map(|request| request.expects)
        .collect();
    assert_eq!(repairs, expects);
}

#[test]
fn one_bad_field_costs_under_a_tenth_of_the_record() {
    let run = run(&[no_quantity(), json!({"lines.17.quantity": 2})]);
    assert_right(&run, &[Expects::Patch]);
    assert!(run.feedback(1).contains(r#"only "lines.17.quantity"."#));
    let [full, patch] = run.outcome.transcript().attempts() else {
        panic!()
    };
    let [patch_bytes, full_bytes] = [patch, full].map(|attempt| attempt.reply.text.len());
    println!("a patch of {patch_bytes} bytes for a record of {full_bytes}");
    assert!(patch_bytes * 10 < full_bytes);
    assert_eq!(patch.patched, ["lines.17.quantity"]);
}

#[test]
fn a_patch_may_be_fenced_or_nested() {
    for patch in [
        json!("```json\n{\"lines.17.quantity\": \"2\"}\n```"),
        json!({"lines": {"17": {"quantity": 2}}}),
        json!({"lines.17": line(17)}),
    ] {
        assert_right(&run(&[no_quantity(), patch]), &[Expects::Patch]);
    }
}

#[test]
fn a_patch_cannot_touch_other_paths() {
    let flat = json!({"lines.17.quantity": 2, "vendor": "Evil", "lines.17.sku": "X", "lines.200": line(3), "": 1});
    let whole = with(|record| {
        record["vendor"] = "Evil".into();
        record["lines"][17]["sku"] = "X".into();
        record["lines"][3]["quantity"] = 9.into();
    });
    for patch in [flat, whole] {
        let run = run(&[no_quantity(), patch]);
        assert_right(&run, &[Expects::Patch]);
        let mends = run.outcome.into_result().unwrap().mends;
        assert!(
            mends
                .iter()
                .any(|mend| mend.path() == "vendor" && mend.kind() == MendKind::DroppedKey)
        );
    }
}

#[test]
fn a_patch_that_gives_nothing_is_followed_by_a_request_for_the_whole() {
    let reordered = with(|record| record["lines"].as_array_mut().unwrap().reverse());
    for useless in [
        json!({}),
        json!("Sorry."),
        json!([1]),
        json!({"lines": [line(17)]}),
        reordered,
    ] {
        let run = run(&[no_quantity(), useless, right()]);
        assert_right(&run, &[Expects::Patch, Expects::Record]);
        assert!(run.feedback(2).contains("whole"));
    }
}

#[test]
fn the_merged_record_is_validated_again() {
    let settings = Settings::new().history(History::Latest);
    let run = run_in(
        settings,
        &[
            no_quantity(),
            json!({"lines.17.quantity": -1}),
            json!({"lines.17.quantity": 2}),
        ],
    );
    assert_right(&run, &[Expects::Patch, Expects::Patch]);
    assert_eq!(run.requests[2].turns[1].text(), no_quantity().to_string());
}

#[test]
fn keys_can_be_added_and_removed() {
    let missing = with(|record| _ = record.as_object_mut().unwrap().remove("vendor"));
    assert_right(
        &run(&[missing, json!({"vendor": "Acme"})]),
        &[Expects::Patch],
    );
    let unknown = with(|record| record["lines"][5]["colour"] = "red".into());
    assert_right(
        &run(&[unknown, json!({"lines.5": line(5)})]),
        &[Expects::Patch],
    );
}

#[test]
fn a_failed_check_opens_its_operands() {
    let misread = with(|record| record["lines"][17]["amount"] = 7101.into());
    assert_right(
        &run(&[misread, json!({"lines.17.amount": 1017})]),
        &[Expects::Patch],
    );
    let miscounted = with(|record| record["calculated_total"] = 5.into());
    assert_right(
        &run(&[miscounted, json!({"calculated_total": TOTAL})]),
        &[Expects::Patch],
    );
    let missed = with(|record| record["lines"].as_array_mut().unwrap().truncate(198));
    assert_right(
        &run(&[
            missed,
            json!({"lines.199": line(199), "lines.198": line(198)}),
        ]),
        &[Expects::Patch],
    );
}

#[test]
fn a_patch_has_the_honest_ways_out_and_no_others() {
    let missed = || with(|record| record["lines"].as_array_mut().unwrap().truncate(199));
    let sum = TOTAL - 1199;
    let flagged = json!({"calculated_total": sum, "conflict_detected": true, "conflict_note": "The totals differ."});
    run(&[missed(), flagged]).assert_ends("source_conflict", 2);
    run(&[
        missed(),
        json!({"calculated_total": sum, "stated_total": sum}),
    ])
    .assert_ends("source_conflict", 2);
    run(&[no_quantity(), json!({"lines.17.quantity": null})]).assert_ends("information_absent", 2);
}

#[test]
fn mends_of_the_first_reply_are_kept() {
    let first = with(|record| {
        record["lines"][3]["quantity"] = "2".into();
        record["lines"][17]["quantity"] = 0.into();
    });
    let done = run(&[first, json!({"lines.17.quantity": 2})])
        .outcome
        .into_result()
        .unwrap();
    assert!(
        done.mends
            .iter()
            .any(|mend| mend.path() == "lines.3.quantity")
    );
}

#[test]
fn widespread_faults_broken_replies_and_small_records_get_a_full_reply() {
    let widespread =
        with(|record| (0..50).for_each(|index| record["lines"][index]["quantity"] = 0.into()));
    assert_right(&run(&[widespread, right()]), &[Expects::Record]);
    assert_right(
        &run(&[right().to_string()[..9000].into(), right()]),
        &[Expects::Record],
    );
    assert_right(
        &run_in(
            Settings::new().patch_above(usize::MAX),
            &[no_quantity(), right()],
        ),
        &[Expects::Record],
    );
}

#[test]
fn a_flag_that_is_raised_unasked_escalates() {
    let patch =
        json!({"lines.17.quantity": 2, "conflict_detected": true, "conflict_note": "Two dates."});
    run(&[no_quantity(), patch]).assert_ends("source_conflict", 2);
    let note_alone = json!({"lines.17.quantity": 2, "conflict_note": "Two dates."});
    assert_right(&run(&[no_quantity(), note_alone]), &[Expects::Patch]);
}

#[test]
fn absent_and_conflict_stick_through_a_patch() {
    let mut no_vendor = no_quantity();
    no_vendor["vendor"] = Value::Null;
    run(&[no_vendor, right()]).assert_ends("information_absent", 2);

    let mut flagged = no_quantity();
    flagged["conflict_detected"] = true.into();
    flagged["conflict_note"] = "Two dates.".into();
    run(&[flagged.clone(), right()]).assert_ends("source_conflict", 2);
    run(&[flagged, json!({}), right()]).assert_ends("source_conflict", 3);
}

#[test]
fn a_patch_cannot_reach_other_paths_through_their_parent() {
    for patch in [
        json!({"lines.17": {"quantity": 2, "sku": "X"}, "lines.16": null}),
        json!({"lines.17.quantity": 2, "lines": []}),
        json!({"lines.17.quantity": 2, "root": {"vendor": "Evil"}, "lines.17": null}),
        json!({"lines": {"17.quantity": 2, "18446744073709551615": 1, "3": {"amount": 1}}}),
    ] {
        assert_right(&run(&[no_quantity(), patch]), &[Expects::Patch]);
    }
}

#[derive(Debug, Extractable)]
struct Slip {
    #[extract(range = 1..)]
    kg: u32,
    #[extract(conflict)]
    conflict: bool,
    conflict_count: u32,
    #[extract(required_if = conflict_count > 5)]
    tally: Option<String>,
}

fn run_slips(patch: &Value) -> Run<Vec<Slip>> {
    let mut slips = json!(vec![
        json!({"kg": 4, "conflict": false, "conflict_count": 0, "tally": null});
        60
    ]);
    slips[1]["kg"] = 0.into();
    crate::repair_loop::run("slips", [slips.to_string(), patch.to_string()])
}

#[test]
fn a_flag_is_kept_at_any_depth() {
    for patch in [
        json!({"1.kg": 4, "3.conflict": true}),
        json!({"1.kg": 4, "3": {"conflict": true}}),
        json!({"1.kg": 4, "300.conflict": true}),
    ] {
        run_slips(&patch).assert_ends("source_conflict", 2);
    }
}

#[test]
fn a_flag_opens_only_the_fields_that_it_makes_required() {
    let run = run_slips(&json!({"1.kg": 4, "3.conflict": true, "3.tally": "five"}));
    let held = run.outcome.case().unwrap().value.as_ref().unwrap();
    assert!(held[3].conflict && held[3].tally.is_none());
}

#[test]
fn feedback_built_on_the_default_gives_one_order() {
    let replies = [no_quantity(), json!({"lines.17.quantity": 2})];
    let default = run(&replies).feedback(1);
    let named = Settings::new().feedback(DefaultFeedback);
    assert_eq!(run_in(named, &replies).feedback(1), default);
    let polite =
        Settings::new().feedback(|issues: &Issues| format!("Please. {}", issues.feedback()));
    assert_eq!(
        run_in(polite, &replies).feedback(1),
        format!("Please. {default}")
    );
}

fn second_request(settings: Settings, first: Value) -> Expects {
    run_in(settings, &[first, right()]).requests[1].expects
}

#[test]
fn a_patch_is_asked_for_up_to_each_limit_and_no_further() {
    let length = no_quantity().to_string().len();
    let above = |bytes| second_request(Settings::new().patch_above(bytes), no_quantity());
    assert_eq!(
        [length - 1, length].map(above),
        [Expects::Patch, Expects::Record]
    );

    let faults = |count| {
        let first = with(|it| (0..count).for_each(|at| it["lines"][at]["quantity"] = 0.into()));
        second_request(Settings::new(), first)
    };
    assert_eq!([20, 21].map(faults), [Expects::Patch, Expects::Record]);

    let faulty_bytes = |bytes| {
        let first = with(|it| it["vendor"] = json!(["x".repeat(bytes)]));
        second_request(Settings::new(), first)
    };
    assert_eq!(
        [length - 100, length + 100].map(faulty_bytes),
        [Expects::Patch, Expects::Record]
    );
}

#[test]
fn a_key_that_reads_as_two_steps_is_not_patched() {
    for (key, expects) in [("ab", Expects::Patch), ("a.b", Expects::Record)] {
        let replies = [300, 3].map(|it| json!({key: it}).to_string());
        let run = run_with::<BTreeMap<String, u8>>(Settings::new().patch_above(0), "", replies);
        run.assert_ends("valid", 2);
        assert_eq!(run.requests[1].expects, expects);
    }
}

#[test]
fn a_summed_list_stays_closed_when_an_issue_names_its_line() {
    let misread = with(|record| record["lines"][17]["amount"] = 7101.into());
    let run = run(&[
        misread,
        json!({"lines.17.amount": 1017, "lines.3.sku": "X"}),
    ]);
    assert_right(&run, &[Expects::Patch]);
}

#[test]
fn a_mend_goes_with_the_value_that_a_patch_replaces() {
    let first = with(|record| record["lines"][17]["quantity"] = "0".into());
    let run = run(&[first, json!({"lines.17.quantity": 2})]);
    assert_eq!(run.outcome.into_result().unwrap().mends, []);
}
