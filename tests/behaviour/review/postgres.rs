//! Servers that share a database, and no folder.

use std::time::Duration;

use repair_core::dead_letter::{Postgres, Store};
use repair_core::evaluate::Labelled;
use repair_core::review::{Error, Query, Review};
use tempfile::TempDir;
use tokio::task::JoinSet;

use crate::review::drafts::add_rows_side_by_side;
use crate::review::support::{
    BILL, Bill, READ, Tab, approve, corrected, deliveries, letter_of, listed, set,
};
use crate::review::team::{claim_side_by_side, replayed};

/// A new database with a letter under each id.
struct Database {
    url: String,
    folders: TempDir,
}

impl Database {
    async fn with_bills(ids: &[&str]) -> Self {
        let server = std::env::var("POSTGRES_URL").expect("tests/system/services sets it");
        let (admin, connection) = tokio_postgres::connect(&server, tokio_postgres::NoTls)
            .await
            .unwrap();
        tokio::spawn(connection);
        let name = format!("review_{}", fastrand::u64(..));
        admin
            .batch_execute(&format!("CREATE DATABASE {name}"))
            .await
            .unwrap();
        let database = Self {
            url: format!("{server}&dbname={name}"),
            folders: tempfile::tempdir().unwrap(),
        };
        let (store, mut letter) = (database.store(), letter_of::<Bill>(BILL, &[READ]).await);
        for id in ids {
            letter.event_id = (*id).to_owned();
            store.write(&letter).await.unwrap();
        }
        database
    }

    fn store(&self) -> Postgres {
        Postgres::new(&self.url).unwrap()
    }

    /// With a connection and a folder of its own.
    fn in_folder(&self) -> Review<Bill> {
        let folder = self.folders.path().join(fastrand::u64(..).to_string());
        Review::open(self.store(), folder)
            .unwrap()
            .undo_window(Duration::ZERO)
    }

    fn server(&self) -> Review<Bill> {
        self.in_folder().in_postgres(&self.store())
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "run by tests/system/services"]
async fn servers_share_claims_and_drafts() {
    let database = Database::with_bills(&["a", "b", "c"]).await;
    claim_side_by_side(|| database.server()).await;
    add_rows_side_by_side(|| database.server()).await;
    let work = Tab::of("clerk-9")
        .edit(&database.server(), [set("shop", r#""Elm\u0000""#)])
        .await;
    assert_eq!(
        database.server().work("a").await.unwrap().record,
        work.record
    );
    let queue = database.server().queue(&Query::all()).await.unwrap();
    let drafted: Vec<_> = queue.letters.iter().map(|it| it.has_draft).collect();
    assert_eq!(drafted, [true, false, false]);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "run by tests/system/services"]
async fn racing_servers_decide_and_deliver_each_letter_once_and_all_get_its_label() {
    const IDS: [&str; 8] = ["a", "b", "c", "d", "e", "f", "g", "h"];
    let database = Database::with_bills(&IDS).await;
    let servers = [(); 3].map(|()| database.server());
    let races = servers.clone().map(|review| async move {
        let (mut decided, mut delivered) = (0, Vec::new());
        for id in IDS {
            match review.approve(id, &corrected(), "clerk-1", "").await {
                Ok(_) => decided += 1,
                Err(Error::Decided(_) | Error::NotFound) => {}
                Err(error) => panic!("{error}"),
            }
            delivered.extend(deliveries(&review).await);
        }
        (decided, delivered.len())
    });
    let counts = JoinSet::from_iter(races).join_all().await;
    let sums = counts.iter().fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
    assert_eq!(sums, (IDS.len(), IDS.len()));
    for review in servers.iter().chain([&database.server()]) {
        assert!(deliveries(review).await.is_empty());
        assert!(listed(review, Query::all()).await.is_empty());
        assert_eq!(Labelled::read(review.labels()).unwrap().len(), IDS.len());
    }
}

#[tokio::test]
#[ignore = "run by tests/system/services"]
async fn a_decision_moves_from_the_folder_to_the_database_and_no_replay_takes_its_letter() {
    let database = Database::with_bills(&["a", "b", "c"]).await;
    let earlier = database.in_folder();
    let (kept, undone) = (approve(&earlier, "a").await, approve(&earlier, "b").await);
    let moved = earlier.in_postgres(&database.store());
    assert_eq!(listed(&moved, Query::all()).await, ["c"]);

    let other = database.server();
    other.undo_decision(&undone.id, "clerk-1").await.unwrap();
    assert_eq!(replayed(&database.store()).await, ["b", "c"]);
    let delivered = deliveries(&other).await;
    assert!(matches!(&delivered[..], [only] if only.decision == kept));
}
