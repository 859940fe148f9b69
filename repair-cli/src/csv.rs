//! Cells in which text stays text. CSV libraries quote by content, and so write `"007"` as a number.

use serde_json::Value;

use crate::escape::{escaped, plain};
use crate::layout::InSchemaOrder;

/// What a spreadsheet takes for the start of a formula, in both widths.
const FORMULA: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub fn value(value: &InSchemaOrder) -> serde_json::Result<String> {
    Ok(match value.value() {
        Value::Null => String::new(),
        Value::String(it) => text(it),
        Value::Array(_) | Value::Object(_) => text(&plain(&serde_json::to_string(value)?)),
        bare => bare.to_string(),
    })
}

pub fn text(text: &str) -> String {
    let is_formula = text.starts_with('\t') || text.trim_start().starts_with(FORMULA);
    let guard = if is_formula && !is_negative_number(text) {
        "'"
    } else {
        ""
    };
    let text = escaped(&text.replace("\r\n", "\n"), char::is_control);
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}

/// A decimal travels as text, and must not be altered.
fn is_negative_number(text: &str) -> bool {
    let is_digits = |it: &str| !it.is_empty() && it.bytes().all(|byte| byte.is_ascii_digit());
    (text.strip_prefix('-')).is_some_and(|number| number.splitn(2, '.').all(is_digits))
}
