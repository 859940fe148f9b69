//! What is recorded of each mend, and where issues point.

use repair_core::{Extractable, MendKind};
use repair_tests::cases::{Item, Order};

use crate::reading::support::{issues, parsed};

fn assert_mends<T: Extractable>(reply: &str, expected: &[(&str, MendKind, &str, &str)]) {
    let mends = parsed::<T>(reply).mends;
    let paths: Vec<_> = mends.iter().map(|mend| mend.path().to_string()).collect();
    let found = mends.iter().zip(&paths);
    let found = found.map(|(mend, path)| (path.as_str(), mend.kind(), mend.before(), mend.after()));
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[test]
fn each_mend_has_its_path_and_both_texts() {
    assert_mends::<Order>(
        "```json\n{\"lines\":[{\"sku\":\"A\",\"qty\":1,},{sku:'B',\"qty\":\"2\"},], /* c */ \"memo\":\"a\nb\"}\n```",
        &[
            ("root", MendKind::Surroundings, "```json", ""),
            ("root", MendKind::Surroundings, "```", ""),
            ("lines.0", MendKind::Syntax, ",", ""),
            ("lines.1.sku", MendKind::Syntax, "sku", "\"sku\""),
            ("lines.1.sku", MendKind::Syntax, "'B'", "\"B\""),
            ("lines", MendKind::Syntax, ",", ""),
            ("root", MendKind::Syntax, "/* c */", ""),
            ("memo", MendKind::Syntax, "\"a\nb\"", r#""a\nb""#),
            ("lines.1.qty", MendKind::Number, "\"2\"", "2"),
        ],
    );
}

#[test]
fn paths_start_inside_the_wrapper_and_other_values_leave_no_mend() {
    assert_mends::<Item>(
        r#"{unit:'kg',} {"item":{"sku":'K2',"qty":3},}"#,
        &[
            ("root", MendKind::Surroundings, "{unit:'kg',}", ""),
            ("root", MendKind::Unwrapped, "\"item\"", ""),
            ("sku", MendKind::Syntax, "'K2'", "\"K2\""),
            ("root", MendKind::Syntax, ",", ""),
        ],
    );
}

#[test]
fn white_space_and_escapes_are_no_mend() {
    assert_mends::<Item>("\r\n\t {\"s\\u006bu\" : \"\\n\",\n\"qty\":3 }\n", &[]);
}

#[test]
fn spans_index_the_whole_reply() {
    let reply = "Voilà:\n```json\n{order: {lines: [{sku: 7, qty: 100,}], memo: “é”}}\n```";
    let issues = issues::<Order>(reply);
    let underlined = issues.iter().map(|issue| &reply[issue.span().unwrap()]);
    assert_eq!(underlined.collect::<Vec<_>>(), ["7", "100"]);
}
