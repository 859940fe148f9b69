use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use repair_core::Extractor;
use repair_core::dead_letter::{ErrorKind, Filter, Postgres, Store};
use repair_core::provider::Scripted;
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::checks::{PASSWORD, SHORT, check_outage, setting, unique_name};
use super::{authority, crash};
use crate::crash::{child_address, write_until_killed};
use crate::support::{assert_says, check_conformance, letter, pending_ids, today};

fn url_at(port: impl std::fmt::Display, database: &str) -> String {
    format!("postgres://repair:{PASSWORD}@127.0.0.1:{port}/{database}?sslmode=disable")
}

async fn client(url: &str) -> tokio_postgres::Client {
    let (client, connection) = tokio_postgres::connect(url, tokio_postgres::NoTls)
        .await
        .unwrap();
    tokio::spawn(connection);
    client
}

/// The URL of a new, empty database.
async fn database() -> String {
    let (port, name) = (setting("POSTGRES_PORT"), unique_name());
    let admin = client(&url_at(&port, "postgres")).await;
    admin
        .batch_execute(&format!("CREATE DATABASE {name}"))
        .await
        .unwrap();
    url_at(port, &name)
}

#[tokio::test]
#[ignore = "run by tests/system/services"]
async fn conforms_over_tls() {
    let url = database().await;
    let store = Postgres::new(&url.replace("disable", "verify-full")).unwrap();
    let untrusted = store.connect().await.unwrap_err();
    assert_says(&untrusted, &["certificate", "root_certificates"]);
    // Hosted databases refuse a connection without TLS.
    assert!(!untrusted.to_string().contains("disable"), "{untrusted}");

    let plant = async |json: &str| {
        let sql = "INSERT INTO dlq_events (event_id, schema_name, status, last_error, letter)
                   VALUES ($1, '', '', '', $1::text::json)";
        client(&url).await.execute(sql, &[&json]).await.unwrap();
    };
    check_conformance(store.root_certificates(authority()), plant).await;
}

#[tokio::test]
#[ignore = "run by tests/system/services"]
async fn workers_that_start_together_make_one_table_and_one_row() {
    let url = database().await;
    let writes = (0..8).map(|_| Postgres::new(&url).unwrap());
    let writes = writes.map(|store| async move { store.write(&letter("a")).await.unwrap() });
    writes.collect::<JoinSet<_>>().join_all().await;
    let store = Postgres::new(&url).unwrap();
    let letters = tokio::spawn(async move {
        let mut letters = Vec::new();
        store.connect().await.unwrap();
        store
            .read(|letter| letters.push(letter.unwrap()))
            .await
            .unwrap();
        letters
    });
    assert_eq!(letters.await.unwrap(), [letter("a")]);
}

#[tokio::test]
#[ignore = "run by tests/system/services"]
async fn a_role_that_cannot_create_tables_can_use_one() {
    let (url, role) = (database().await, unique_name());
    let admin = client(&url).await;
    admin
        .batch_execute(&format!("CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}'"))
        .await
        .unwrap();
    let store = Postgres::new(&url.replace("//repair:", &format!("//{role}:"))).unwrap();
    assert_says(store.connect().await.unwrap_err(), &["permission denied"]);

    Postgres::new(&url).unwrap().connect().await.unwrap();
    admin
        .batch_execute(&format!(
            "GRANT SELECT, INSERT, UPDATE ON dlq_events TO {role}"
        ))
        .await
        .unwrap();
    store.write(&letter("a")).await.unwrap();
    assert_eq!(pending_ids(&store).await, ["a"]);
}

#[tokio::test]
#[ignore = "run by tests/system/services"]
async fn an_outage_is_named_and_spooled() {
    check_outage(|port| Postgres::new(&url_at(port, "app")).unwrap().timeout(SHORT)).await;
}

#[tokio::test]
#[ignore = "run by tests/system/services"]
async fn no_error_shows_a_password() {
    for url in [
        "postgres://app:top@secret@127.0.0.1/app",
        "postgres://app:top/secret@127.0.0.1/app",
        "host=127.0.0.1 password=top secret=1",
    ] {
        let error = Postgres::new(url).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Invalid);
        assert!(!format!("{error:?}").contains("secret"), "{error}");
    }
    let wrong = Postgres::new(&database().await.replace(PASSWORD, "secret")).unwrap();
    let error = wrong.connect().await.unwrap_err();
    assert_says(&error, &["authentication failed"]);
    assert!(!format!("{error:?}").contains("secret"), "{error}");
}

#[tokio::test]
#[ignore = "run by tests/system/services"]
async fn a_lease_lasts_as_long_as_its_worker() {
    let store = Postgres::new(&database().await).unwrap().lease(2 * SHORT);
    store.write(&letter("a")).await.unwrap();
    let mut slow = store.pending(Filter::all()).await.unwrap();
    assert!(slow.next().await.unwrap().is_some());
    sleep(3 * SHORT).await;
    assert!(pending_ids(&store).await.is_empty());
    drop(slow);
    sleep(3 * SHORT).await;
    assert_eq!(pending_ids(&store).await, ["a"]);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "run by tests/system/services"]
async fn three_replay_workers_never_hold_one_letter() {
    const LETTERS: u64 = 1000;
    let url = database().await;
    let store = Postgres::new(&url).unwrap();
    for number in 0..LETTERS {
        store.write(&letter(number.to_string())).await.unwrap();
    }
    let handed_over = Arc::new(Mutex::new(HashSet::new()));
    let workers = (0..3).map(|_| {
        let (store, handed_over) = (Postgres::new(&url).unwrap(), Arc::clone(&handed_over));
        async move {
            let extractor = Extractor::new(Scripted::default());
            let replayed = extractor.replay::<today::Parcel>(&store).run(|letter, _| {
                assert!(handed_over.lock().unwrap().insert(letter.event_id));
                async {
                    sleep(Duration::from_millis(2)).await;
                    Ok(())
                }
            });
            replayed.await.unwrap().reread
        }
    });
    let settled = workers.collect::<JoinSet<_>>().join_all().await;
    println!("settled by each worker: {settled:?}");
    assert_eq!(settled.iter().sum::<u64>(), LETTERS);
    assert!(settled.iter().all(|&count| count > 0));
    assert!(pending_ids(&store).await.is_empty());
}

#[tokio::test]
#[ignore = "run by tests/system/services"]
async fn crashes_lose_no_acknowledged_letter() {
    if let Some(url) = child_address() {
        write_until_killed(Postgres::new(&url).unwrap()).await;
    }
    let url = database().await;
    let store = Postgres::new(&url).unwrap();
    crate::crash::check(&store, &url, 10_000, async || crash("postgres").await).await;
}

#[tokio::test]
#[ignore = "run by tests/system/services"]
async fn takes_the_options_of_libpq_and_of_poolers() {
    let (port, folder) = (setting("POSTGRES_PORT"), tempfile::tempdir().unwrap());
    let file = folder.path().join("our ca.pem");
    std::fs::write(&file, authority()).unwrap();
    let (file, other) = (
        file.to_str().unwrap(),
        setting("SERVICES_FOLDER") + "/other-ca.pem",
    );
    let url = database()
        .await
        .replace("sslmode=disable", "pgbouncer=true");
    let trusting = format!("{url}&sslrootcert={}", file.replace(' ', "%20"));
    // The certificate is for the address alone.
    let misnamed = |url: &str| url.replace("127.0.0.1", "other.invalid") + "&hostaddr=127.0.0.1";
    let connect = async |address: String| Postgres::new(&address)?.connect().await;

    connect(format!("{trusting}&sslmode=verify-full"))
        .await
        .unwrap();
    connect(misnamed(&trusting) + "&sslmode=verify-ca")
        .await
        .unwrap();
    let pairs =
        format!("host=127.0.0.1 port={port} user=repair password={PASSWORD} dbname=postgres");
    connect(format!("sslmode = verify-ca sslrootcert='{file}' {pairs}"))
        .await
        .unwrap();
    for (address, words) in [
        (
            misnamed(&trusting) + "&sslmode=verify-full",
            "not valid for name",
        ),
        (format!("{url}&sslmode=verify-ca"), "UnknownIssuer"),
        (
            format!("{url}&sslmode=verify-ca&sslrootcert={other}"),
            "UnknownIssuer",
        ),
        (format!("{url}&sslrootcert=missing.pem"), "missing.pem"),
        (format!("{url}&sslcert=mine.pem"), "option sslcert"),
    ] {
        assert_says(connect(address).await.unwrap_err(), &[words]);
    }
}

#[tokio::test]
#[ignore = "run by tests/system/services"]
async fn each_write_is_durable_whichever_session_a_pooler_gives_it() {
    let url = database().await;
    let store = Postgres::new(&url).unwrap();
    store.connect().await.unwrap();
    // Each write leaves the session as a pooler's next one would be.
    let trigger = "
        CREATE FUNCTION pool() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            ASSERT current_setting('synchronous_commit') = 'on', 'not durable';
            SET synchronous_commit = off;
            RETURN NEW;
        END $$;
        CREATE TRIGGER pool BEFORE INSERT ON dlq_events FOR EACH ROW EXECUTE FUNCTION pool()";
    client(&url).await.batch_execute(trigger).await.unwrap();
    let letters: Vec<_> = (0..20).map(|number| letter(number.to_string())).collect();
    let writes = letters.iter().map(|letter| store.write(letter));
    futures_util::future::try_join_all(writes).await.unwrap();
}

#[tokio::test]
#[ignore = "run by tests/system/services"]
async fn a_locked_table_fails_a_write_and_keeps_no_backend_waiting() {
    let url = database().await;
    let (store, migration) = (Postgres::new(&url).unwrap(), client(&url).await);
    store.connect().await.unwrap();
    let store = store.timeout(2 * SHORT);
    migration
        .batch_execute("BEGIN; LOCK dlq_events")
        .await
        .unwrap();
    let error = store.write(&letter("a")).await.unwrap_err();
    let waiting = migration.query("SELECT pid FROM pg_locks WHERE NOT granted", &[]);
    assert!(waiting.await.unwrap().is_empty());
    assert_says(error, &["lock timeout"]);
    migration.batch_execute("COMMIT").await.unwrap();
    store.write(&letter("a")).await.unwrap();
}
