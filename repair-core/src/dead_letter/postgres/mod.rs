mod address;
mod browse;
mod database;
mod decided;
mod pass;
mod tls;

use std::fmt;
use std::time::Duration;

use tokio_postgres::Row;
use tokio_postgres::types::{ToSql, Type};

use self::address::ConnectionString;
use self::database::Database;
use super::link::{Link, StoreServer};
use super::{Error, Filter, Letter, Pass, Store};
use crate::provider::BoxFuture;

const INSERT: &str = "
    INSERT INTO dlq_events (event_id, schema_name, status, document_id, last_error, letter)
    VALUES ($1, $2, $3, $4, $5, $6::json)";

/// Ends a statement that inserts a letter.
pub(crate) const REPLACE_ERROR: &str = "
    ON CONFLICT (event_id) DO UPDATE
    SET (stored_at, status, document_id, last_error, letter) =
        (now(), excluded.status, excluded.document_id, excluded.last_error, excluded.letter)
    WHERE dlq_events.status = 'error' AND dlq_events.settled_at IS NULL";

const SETTLE: &str = "
    UPDATE dlq_events SET settled_at = now(), leased_by = NULL
    WHERE event_id = ANY($1) AND settled_at IS NULL";

const PAGE: &str = "SELECT id, letter::text FROM dlq_events WHERE id > $1 ORDER BY id LIMIT 32";

/// Keeps letters in the `PostgreSQL` table `dlq_events`, which it creates.
///
/// It needs the feature `postgres`.
///
/// Any number of passes may run at once, since each leases the letter it holds. Clones share one
/// connection, which is made again when it breaks.
///
/// The table goes into the first schema of the `search_path`. Once it is there, the store needs
/// `SELECT`, `INSERT` and `UPDATE`. Settled rows stay, with `settled_at` set, and their ids are free
/// again if you delete them. The column `letter` is `json`, since `jsonb` refuses NUL. JSON operators
/// fail on a letter that holds one, so query the plain columns, where NUL is U+FFFD.
///
/// Each statement runs in a transaction that turns `synchronous_commit` on if it is off, and that
/// waits for a lock for three quarters of the [timeout](Self::timeout) at most. Nothing is kept in the
/// session, so a pooler may be in transaction mode. `pgbouncer=true` is accepted and changes nothing.
///
/// ```no_run
/// # async fn run() -> Result<(), repair_core::dead_letter::Error> {
/// use repair_core::dead_letter::Postgres;
///
/// let store = Postgres::new("postgres://app@db.internal/app?sslmode=require")?;
/// store.connect().await?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Postgres {
    link: Link<Database>,
    lease: Duration,
}

impl Postgres {
    /// A store for the database at a `postgres://` URL or a `key=value` connection string. It
    /// connects when first used.
    ///
    /// | `sslmode` | TLS | Verified |
    /// | --- | --- | --- |
    /// | `prefer` (default) | if the server offers it | the certificate and its name |
    /// | `require`, `verify-full` | always | the certificate and its name |
    /// | `verify-ca` | always | that an authority which you gave signed the certificate; if you gave none, as `verify-full` |
    /// | `disable` | never | |
    ///
    /// The system's authorities are trusted, and those in `sslrootcert=FILE` or
    /// [`root_certificates`](Self::root_certificates). Client certificates are not supported.
    pub fn new(url: &str) -> Result<Self, Error> {
        let database = Database {
            address: ConnectionString::parse(url)?,
            root_certificates: None,
        };
        Ok(Self {
            link: Link::new(database),
            lease: Duration::from_mins(1),
        })
    }

    /// Trusts these certificate authorities, in PEM, beside the system's.
    #[must_use]
    pub fn root_certificates(mut self, pem: impl Into<String>) -> Self {
        self.link.reconfigure().root_certificates = Some(pem.into());
        self
    }

    /// How long one call may take, connecting included. The default is 10 seconds.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.link.timeout = timeout;
        self
    }

    /// How long a letter stays leased after its worker was last heard from, between a second and
    /// a day. A pass renews its lease as long as it lives. The default is a minute.
    #[must_use]
    pub fn lease(mut self, lease: Duration) -> Self {
        self.lease = lease.clamp(Duration::from_secs(1), Duration::from_hours(24));
        self
    }

    /// Connects and creates the table now, so that a wrong setting shows at start-up.
    pub async fn connect(&self) -> Result<(), Error> {
        self.link.run(|_| async { Ok(()) }).await
    }

    /// Gives `each` every letter in the table, settled ones included, and leases none.
    pub async fn read(&self, mut each: impl FnMut(Result<Letter, Error>)) -> Result<(), Error> {
        let mut after = 0_i64;
        loop {
            let page = self.query(PAGE, &[(&after, Type::INT8)]).await?;
            let Some(last) = page.last() else {
                return Ok(());
            };
            after = column(last, 0)?;
            for row in &page {
                each(self.letter_in(row));
            }
        }
    }

    pub(crate) async fn query(
        &self,
        sql: &str,
        values: &[(&(dyn ToSql + Sync), Type)],
    ) -> Result<Vec<Row>, Error> {
        // The server should give up first, as its error names the cause.
        let lock_timeout = self.link.timeout / 4 * 3;
        let rows = self.link.run(|session| async move {
            let rows = session.query(sql, values, lock_timeout).await;
            rows.map_err(|cause| Error::unavailable("a statement failed", &cause))
        });
        rows.await
    }

    /// Reads a row of `id` and `letter`.
    fn letter_in(&self, row: &Row) -> Result<Letter, Error> {
        let id: i64 = column(row, 0)?;
        let json: &str = column(row, 1)?;
        let place = || format!("{}, row {id}", self.link.server.name());
        Letter::from_json(json).map_err(|error| error.at(place()))
    }
}

impl Store for Postgres {
    fn write<'a>(&'a self, letter: &'a Letter) -> BoxFuture<'a, Result<(), Error>> {
        Box::pin(async {
            let columns = letter_columns(letter);
            let values = columns.each_ref().map(|text| (text as _, Type::TEXT));
            let statement = format!("{INSERT} {REPLACE_ERROR}");
            self.query(&statement, &values).await.map(drop)
        })
    }

    fn pending(&self, filter: Filter) -> BoxFuture<'_, Result<Box<dyn Pass>, Error>> {
        Box::pin(pass::start(self.clone(), filter))
    }

    fn browse(&self, filter: Filter) -> BoxFuture<'_, Result<Box<dyn Pass>, Error>> {
        Box::pin(async { Ok(browse::start(self.clone(), filter)) })
    }

    fn mark_decided<'a>(
        &'a self,
        event_id: &'a str,
        is_decided: bool,
    ) -> BoxFuture<'a, Result<(), Error>> {
        Box::pin(decided::mark(self, event_id, is_decided))
    }

    fn is_decided<'a>(&'a self, event_id: &'a str) -> BoxFuture<'a, Result<bool, Error>> {
        Box::pin(decided::is_marked(self, event_id))
    }

    fn settle<'a>(&'a self, event_ids: &'a [String]) -> BoxFuture<'a, Result<(), Error>> {
        Box::pin(async move {
            let ids: Vec<_> = event_ids.iter().map(|id| without_nul(id)).collect();
            self.query(SETTLE, &[(&ids, Type::TEXT_ARRAY)])
                .await
                .map(drop)
        })
    }
}

impl fmt::Debug for Postgres {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.link.server.name())
    }
}

fn column<'a, T: tokio_postgres::types::FromSql<'a>>(row: &'a Row, at: usize) -> Result<T, Error> {
    let value = row.try_get(at);
    value.map_err(|cause| Error::unavailable("the table dlq_events has another layout", &cause))
}

/// The values of [`INSERT`].
pub(crate) fn letter_columns(letter: &Letter) -> [Option<String>; 6] {
    [
        Some(without_nul(&letter.event_id)),
        Some(without_nul(&letter.schema.name)),
        Some(letter.status.to_string()),
        letter.document.id.as_deref().map(without_nul),
        Some(without_nul(&letter.last_error)),
        Some(letter.to_json()),
    ]
}

/// A `text` column cannot hold NUL. These columns are for queries; `letter` keeps the exact text.
pub(crate) fn without_nul(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}
