//! What every store on a server must do. `tests/optional-features` includes this file too.

use std::net::TcpListener;
use std::time::Duration;

use repair_core::dead_letter::{ErrorKind, Spooled, Store};

use crate::support::{assert_says, letter, pending_ids, scratch_store};

pub const PASSWORD: &str = "repair-password";
pub const SHORT: Duration = Duration::from_secs(1);

pub fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set: run tests/system/services"))
}

pub fn unique_name() -> String {
    format!("test_{:x}", fastrand::u64(..))
}

/// Tests a store that works, with a letter of `bytes` that it refuses.
pub async fn check_size_limit(store: impl Store, bytes: usize) {
    let (_folder, spool) = scratch_store();
    let mut large = letter("large");
    large.raw_prompt = "x".repeat(bytes);
    let refusal = store.write(&large).await.unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::TooLarge, "{refusal}");
    assert_says(
        refusal,
        &[&format!("{} bytes", large.to_json().len()), "Spooled"],
    );

    let (store, small) = (Spooled::new(store, spool.clone()), letter("small"));
    tokio::try_join!(store.write(&large), store.write(&small)).unwrap();
    assert_eq!(pending_ids(&store).await, ["small"]);
    assert_eq!(store.drain().await.unwrap().left.len(), 1);
    assert_eq!(pending_ids(&spool).await, ["large"]);
}

/// Tests a store whose server first never answers, and then is gone.
pub async fn check_outage<S: Store + std::fmt::Debug>(store_at: impl Fn(u16) -> S) {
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
