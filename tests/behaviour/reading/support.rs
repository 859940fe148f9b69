use repair_core::{Extractable, Issues, Parsed};
use serde::Serialize;
use serde_json::{Value, json};

pub const ITEM: &str = r#"{"sku":"K2","qty":3}"#;

pub fn item() -> Value {
    json!({"sku": "K2", "qty": 3})
}

/// Puts [`ITEM`] in the place of each `@`.
pub fn with_item(template: &str) -> String {
    template.replace('@', ITEM)
}

#[track_caller]
pub fn parsed<T: Extractable>(reply: &str) -> Parsed<T> {
    T::from_reply(reply).unwrap_or_else(|issues| panic!("{reply:.200} was refused: {issues}"))
}

#[track_caller]
pub fn value<T: Extractable + Serialize>(reply: &str) -> Value {
    serde_json::to_value(parsed::<T>(reply).value).unwrap()
}

#[track_caller]
pub fn issues<T: Extractable>(reply: &str) -> Issues {
    let issues = T::from_reply(reply).err();
    issues.unwrap_or_else(|| panic!("{reply:.200} was accepted"))
}

/// Each issue as `path code`.
pub fn listed(issues: &Issues) -> Vec<String> {
    let lines = issues
        .iter()
        .map(|issue| format!("{} {}", issue.path(), issue.code()));
    lines.collect()
}

/// Asserts that each reply, with [`ITEM`] for `@`, has this one issue at its root.
#[track_caller]
pub fn assert_refused<T: Extractable>(code: &str, templates: &[&str]) {
    for template in templates {
        let found = listed(&issues::<T>(&with_item(template)));
        assert_eq!(found, [format!("root {code}")], "{template}");
    }
}

/// Asserts that each reply, with [`ITEM`] for `@`, gives `expected` by a recorded mend.
#[track_caller]
pub fn assert_mended<T: Extractable + Serialize>(expected: &Value, templates: &[&str]) {
    for template in templates {
        let reply = with_item(template);
        assert_eq!(&value::<T>(&reply), expected, "{template}");
        assert!(!parsed::<T>(&reply).mends.is_empty(), "{template}");
    }
}
