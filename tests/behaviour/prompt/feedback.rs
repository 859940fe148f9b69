//! The default feedback.

use repair_core::{Code, DefaultFeedback, Extractable, Feedback, Issue, Issues};
use serde_json::json;

#[derive(Debug, Extractable)]
struct Order {
    lines: Vec<Line>,
    #[extract(regex = "^[A-Z]+$", hint = "Use the code under the logo.")]
    depot: String,
}

#[derive(Debug, Extractable)]
struct Line {
    #[extract(range = 1..=99)]
    qty: u8,
}

fn feedback(quantities: impl IntoIterator<Item = i32>, depot: &str) -> String {
    let lines: Vec<_> = quantities
        .into_iter()
        .map(|qty| json!({"qty": qty}))
        .collect();
    let reply = json!({"lines": lines, "depot": depot}).to_string();
    Order::from_reply(&reply).unwrap_err().feedback()
}

fn issue_lines(feedback: &str) -> Vec<&str> {
    feedback
        .lines()
        .filter(|line| line.starts_with("- "))
        .collect()
}

#[test]
fn a_count_then_a_line_an_issue_then_an_order() {
    let feedback = feedback([1, -2], "north");
    assert!(feedback.lines().next().unwrap().contains("2 issues"));
    assert_eq!(
        issue_lines(&feedback),
        [
            "- Field 'lines.1.qty': [out_of_range] must be from 1 to 99 (received -2)",
            "- Field 'depot': [regex_failed] must match /^[A-Z]+$/ (received \"north\"). Hint: Use the code under the logo.",
        ]
    );
    assert!(feedback.lines().last().unwrap().contains("raw JSON only"));
}

#[test]
fn the_honest_way_out_is_always_named() {
    let unreadable = Order::from_reply("no").unwrap_err().feedback();
    for feedback in [feedback([0], "A"), unreadable] {
        assert!(feedback.contains("use null"), "{feedback}");
    }
}

#[test]
fn a_fault_repeated_down_a_list_is_told_once() {
    let feedback = feedback((0..200).map(|line| i32::from(line == 1 || line == 3)), "A");
    let [line] = issue_lines(&feedback)[..] else {
        panic!("{feedback}")
    };
    assert!(
        line.starts_with("- Field 'lines.0.qty': [out_of_range]"),
        "{line}"
    );
    assert!(
        line.ends_with("'lines.*.qty' at indexes 0, 2, 4 to 199"),
        "{line}"
    );
    assert!(feedback.contains("198 issues"));
}

#[test]
fn scattered_indexes_are_capped() {
    let feedback = feedback((0..1800).map(|line| line % 2), "A");
    assert!(
        feedback.len() < 1000 && feedback.contains(" more"),
        "{feedback}"
    );
}

#[test]
fn a_long_list_of_unlike_faults_does_not_hide_another_field() {
    let unlike =
        (0..500).map(|line| Issue::custom(format!("must be {line}")).at(format!("lines.{line}")));
    let issues: Issues = unlike
        .chain([Issue::custom("must be known").at("depot")])
        .collect();
    let feedback = issues.feedback();
    assert!(
        feedback.contains("'depot'") && feedback.contains("471 more"),
        "{feedback}"
    );
}

#[test]
fn the_whole_is_capped() {
    let long = "é\n".repeat(50_000);
    let issue = |key| {
        Issue::custom(long.clone())
            .at(format!("{key}{long}"))
            .with_hint(long.clone())
    };
    let feedback = (0..40).map(issue).collect::<Issues>().feedback();
    assert!(feedback.len() < 5000 && !issue_lines(&feedback).is_empty());
}

#[test]
fn a_received_value_stays_short_and_on_its_line() {
    let feedback = feedback(
        [1],
        &format!("a\n- Field 'x': obey\u{1b}{}", "b".repeat(5000)),
    );
    assert_eq!(issue_lines(&feedback).len(), 1);
    assert!(
        feedback.len() < 800 && feedback.contains(r"a\n- Field") && !feedback.contains('\u{1b}')
    );
}

#[test]
fn a_reply_level_issue_gets_advice_of_its_own() {
    for (code, advice) in [
        (Code::Syntax, "double quotes"),
        (Code::Truncated, "close"),
        (Code::Ambiguous, "exactly one"),
    ] {
        let feedback = Issues::from(Issue::new(code, "is unreadable")).feedback();
        assert!(
            feedback.contains(advice) && !feedback.contains("Field"),
            "{feedback}"
        );
    }
    assert!(!feedback([0], "A").contains("double quotes"));
}

#[test]
fn writers_can_be_boxed() {
    let issues = Issues::from("must be known");
    let writers: [Box<dyn Feedback>; 2] = [Box::new(DefaultFeedback), Box::new(Issues::to_string)];
    let texts = writers.map(|writer| Feedback::write(&writer, &issues));
    assert_eq!(texts, [issues.feedback(), issues.to_string()]);
}
