//! Hands the bodies that the clients send to `tests/system/sdk-types`.

use std::env;
use std::fs::OpenOptions;
use std::io::Write;

use serde_json::json;

/// Adds a body to the script's file, if the script is what runs the test. It runs each test that has
/// `sdk_types` in its name.
#[expect(clippy::missing_panics_doc, reason = "a test cannot go on without it")]
pub fn keep(provider: &str, path: &str, body: &str) {
    let Some(file) = env::var_os("REPAIR_SENT_BODIES") else {
        return;
    };
    let line = json!({"provider": provider, "path": path, "body": body});
    let file = OpenOptions::new().create(true).append(true).open(file);
    // In one write, since tests run side by side.
    let line = format!("{line}\n");
    file.unwrap().write_all(line.as_bytes()).unwrap();
}
