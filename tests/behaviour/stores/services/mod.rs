//! Tests that `tests/system/services` runs, most of them on the servers that it starts.

mod amqp;
mod checks;
mod postgres;
mod scale;

use std::path::Path;

use self::checks::setting;

fn authority() -> String {
    std::fs::read_to_string(Path::new(&setting("SERVICES_FOLDER")).join("ca.pem")).unwrap()
}

/// Ends a server without warning, and starts it again.
async fn crash(server: &str) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../system/services");
    let status = tokio::process::Command::new(script)
        .args(["--crash", server])
        .status();
    assert!(status.await.unwrap().success());
}
