//! The `miette` feature.

use miette::{GraphicalReportHandler, GraphicalTheme};
use repair_core::{Issue, Issues};
use repair_tests::cases::{Filter, Item};

use crate::reading::support::{ITEM, issues};

fn drawn(issues: &Issues, reply: &str) -> String {
    let mut drawing = String::new();
    let handler = GraphicalReportHandler::new_themed(GraphicalTheme::none());
    handler
        .render_report(&mut drawing, &issues.diagnostic(reply))
        .unwrap();
    drawing
}

#[test]
fn each_bad_value_is_underlined() {
    let reply = "{\r\n\t\"sku\": false,\r\n\t\"qty\": 100\r\n}";
    let drawing = drawn(&issues::<Item>(reply), reply);
    let lines: Vec<_> = drawing.lines().collect();
    for (value, label) in [
        ("false", "sku: [type_mismatch]"),
        ("100", "qty: [out_of_range]"),
    ] {
        let row = lines.iter().position(|line| line.contains(value)).unwrap();
        assert_eq!(
            lines[row].find(value),
            lines[row + 1].find('^'),
            "{drawing}"
        );
        assert!(lines[row + 2].contains(label), "{drawing}");
    }
}

#[test]
fn nothing_in_a_reply_steers_the_terminal() {
    let reply = "\u{1b}[2J\r\u{7} {\"\u{1b}]0;x\u{9b}\u{202e}\": \"\u{8}\"}";
    let drawing = drawn(&issues::<Filter>(reply), reply);
    assert!(drawing.contains("\\u001b"), "{drawing}");
    assert!(!drawing.contains(|c: char| c != '\n' && (c.is_control() || c == '\u{202e}')));
}

#[test]
fn a_long_line_shows_only_the_parts_with_issues() {
    let reply = format!("[{}{{\"sku\":\"K2\"}}]", format!("{ITEM},").repeat(10_000));
    let drawing = drawn(&issues::<Vec<Item>>(&reply), &reply);
    assert!(drawing.contains("10000.qty: [missing]"), "{drawing}");
    assert!(drawing.len() < 1000, "{drawing}");
}

#[test]
fn issues_without_a_place_in_the_text_are_listed() {
    let mut found = issues::<Item>(r#"{"sku":"K2","qty":100}"#);
    found.push(Issue::custom("must be in stock").at("sku"));
    let drawing = drawn(&found, "another text");
    assert!(drawing.contains("qty: [out_of_range]"), "{drawing}");
    assert!(
        drawing.contains("sku: [custom] must be in stock"),
        "{drawing}"
    );
}
