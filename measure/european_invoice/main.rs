//! Holds right records to the rules of the European invoice, and then changes each amount in turn.
//!
//! It reads the JSON lines that `records.py` prints.

#[path = "../../examples/src/european_invoice.rs"]
mod european_invoice;

use std::error::Error;
use std::io;

use european_invoice::EuropeanInvoice;
use repair_core::Extractable;
use serde_json::Value;

/// For each amount, with `*` for a row, the field at which a change of it must be reported.
const REPORTED_AT: [(&str, &str); 13] = [
    ("lines.*.quantity", "lines.*.amount"),
    ("lines.*.price", "lines.*.amount"),
    ("lines.*.discount", "lines.*.amount"),
    ("lines.*.amount", "lines.*.amount"),
    ("allowances.*.amount", "net"),
    ("charges.*.amount", "net"),
    ("taxes.*.basis", "taxes.*.basis"),
    ("taxes.*.amount", "taxes.*.amount"),
    ("net", "net"),
    ("tax", "tax"),
    ("gross", "gross"),
    ("prepaid", "due"),
    ("due", "due"),
];

fn main() -> Result<(), Box<dyn Error>> {
    let mut invoices = 0;
    let mut valid = 0;
    let mut trials = 0;
    let mut caught = 0;
    for line in io::stdin().lines() {
        let line: Value = serde_json::from_str(&line?)?;
        let id = &line["id"];
        let record = &line["record"];
        invoices += 1;
        match EuropeanInvoice::from_reply(&record.to_string()) {
            Ok(_) => valid += 1,
            Err(issues) => println!("{id} breaks the rules:\n{issues}"),
        }
        let faults_before = faults(record);
        for (amount, reported_at) in amounts(record) {
            let mut changed = record.clone();
            let value = changed
                .pointer_mut(&pointer(&amount))
                .ok_or("no such amount")?;
            *value = misread(value.as_f64().ok_or("no number")?).into();
            trials += 1;
            let is_new =
                |fault: &(String, String)| fault.0 == reported_at && !faults_before.contains(fault);
            if faults(&changed).iter().any(is_new) {
                caught += 1;
            } else {
                println!("{id}: a change of {amount} is not reported at {reported_at}");
            }
        }
    }
    println!("{valid} of {invoices} invoices keep the rules");
    println!("{caught} of {trials} changed amounts are reported at the right path");
    Ok(())
}

/// The amount plus a hundredth of its size, rounded up to a cent.
fn misread(amount: f64) -> f64 {
    amount + amount.abs().ceil().max(1.0) / 100.0
}

/// The path of each amount in the record, and the path at which its change must be reported.
fn amounts(record: &Value) -> Vec<(String, String)> {
    let mut paths = Vec::new();
    for (amount, reported_at) in REPORTED_AT {
        let list = amount
            .split_once(".*")
            .and_then(|(list, _)| record[list].as_array());
        for row in 0..list.map_or(1, Vec::len) {
            paths.push(
                [amount, reported_at]
                    .map(|it| it.replace('*', &row.to_string()))
                    .into(),
            );
        }
    }
    paths.retain(|(amount, _): &(String, String)| {
        record
            .pointer(&pointer(amount))
            .is_some_and(Value::is_number)
    });
    paths
}

fn pointer(path: &str) -> String {
    format!("/{}", path.replace('.', "/"))
}

/// The path and the words of each issue.
fn faults(record: &Value) -> Vec<(String, String)> {
    let issues = EuropeanInvoice::from_reply(&record.to_string()).err();
    let issues = issues.into_iter().flatten();
    issues
        .map(|issue| (issue.path().to_string(), issue.to_string()))
        .collect()
}
