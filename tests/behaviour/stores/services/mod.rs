//! Tests that `tests/system/services` runs one at a time, most of them on the servers that it starts.

mod amqp;
mod kafka;
mod postgres;
mod scale;
mod sqs;
mod worker;

use std::net::TcpListener;
use std::path::Path;
use std::time::Duration;

use repair_core::dead_letter::{ErrorKind, Spooled, Store};

use crate::support::{assert_says, letter, pending_ids, scratch_store};

const PASSWORD: &str = "repair-password";
const SHORT: Duration = Duration::from_secs(1);

fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set: run tests/system/services"))
}

fn authority() -> String {
    std::fs::read_to_string(Path::new(&setting("SERVICES_FOLDER")).join("ca.pem")).unwrap()
}

fn unique_name() -> String {
    format!("test_{:x}", fastrand::u64(..))
}

/// Ends a server without warning, and starts it again.
async fn crash(server: &str) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../system/services");
    let status = tokio::process::Command::new(script)
        .args(["--crash", server])
        .status();
    assert!(status.await.unwrap().success());
}

/// Tests a store whose server first never answers, and then is gone.
async fn check_outage<S: Store + std::fmt::Debug>(store_at: impl Fn(u16) -> S) {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = silent.local_addr().unwrap().port();
    let (_folder, spool) = scratch_store();
    let spooled = Spooled::new(store_at(port), spool.clone());
    spooled.write(&letter("a")).await.unwrap();
    assert_eq!(pending_ids(&spool).await, ["a"]);

    drop(silent);
    let store = store_at(port);
    let error = store.write(&letter("b")).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unavailable);
    assert_says(&error, &[&port.to_string(), "Connection refused"]);
    assert!(!format!("{error:?} {store:?}").contains(PASSWORD));
}
