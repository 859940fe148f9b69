//! What each `#[extract(...)]` attribute does.

mod aggregates;
mod checks;
mod cited;
mod computed;
mod constants;
mod conversions;
mod european_invoice;
mod fallbacks;
mod field_rules;
mod functions;
mod generics;
mod hygiene;
mod iban;
mod readme;
mod rules;
mod signs;
mod soft;
mod tags;
mod untagged;
mod validators;

use repair_core::{Extractable, Issues, ReadOptions, Schema};

/// The issues of a reply, and none for a valid one.
fn issues<T: Extractable>(reply: &str) -> Issues {
    T::from_reply(reply).err().unwrap_or_default()
}

/// Each issue as `path code`.
fn faults<T: Extractable>(reply: &str) -> Vec<String> {
    listed(&issues::<T>(reply))
}

/// The [`faults`] of a reply, which must be the same for the type and for its stored schema.
#[track_caller]
fn both<T: Extractable>(reply: &serde_json::Value) -> Vec<String> {
    both_with::<T>(reply, &ReadOptions::new())
}

#[track_caller]
fn both_with<T: Extractable>(reply: &serde_json::Value, options: &ReadOptions) -> Vec<String> {
    let reply = reply.to_string();
    let stored = serde_json::to_string(&Schema::of::<T>()).unwrap();
    let schema: Schema = stored.parse().unwrap();
    assert_eq!(schema.fingerprint(), Schema::of::<T>().fingerprint());
    let typed = T::from_reply_with(&reply, options)
        .err()
        .unwrap_or_default();
    assert_eq!(
        schema.read(&reply, options).err().unwrap_or_default(),
        typed
    );
    listed(&typed)
}

fn listed(issues: &Issues) -> Vec<String> {
    issues
        .iter()
        .map(|issue| format!("{} {}", issue.path(), issue.code()))
        .collect()
}

/// What the reply's only issue says is allowed.
#[track_caller]
fn complaint<T: Extractable>(reply: &str) -> String {
    let issues = issues::<T>(reply);
    assert_eq!(issues.len(), 1, "{issues}");
    issues.iter().map(repair_core::Issue::expected).collect()
}

const NONE: [&str; 0] = [];
