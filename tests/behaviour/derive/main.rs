//! What each `#[extract(...)]` attribute does.

mod checks;
mod cited;
mod constants;
mod conversions;
mod fallbacks;
mod generics;
mod hygiene;
mod iban;
mod readme;
mod rules;
mod signs;
mod tags;
mod untagged;
mod validators;

use repair_core::{Extractable, Issues};

/// The issues of a reply, and none for a valid one.
fn issues<T: Extractable>(reply: &str) -> Issues {
    T::from_reply(reply).err().unwrap_or_default()
}

/// Each issue as `path code`.
fn faults<T: Extractable>(reply: &str) -> Vec<String> {
    listed(&issues::<T>(reply))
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
