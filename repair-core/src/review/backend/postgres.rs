//! A review's state in tables beside the letters, which any number of servers share.

use std::collections::HashSet;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use tokio::sync::{OnceCell, oneshot};
use tokio::time::{Instant, sleep, timeout};
use tokio_postgres::Row;
use tokio_postgres::types::{FromSql, ToSql, Type};

use super::{Backend, BackendFuture, FolderBackend, LogPosition, LogTail, ReviewLog};
use crate::dead_letter::{Error, ErrorKind, Letter, Postgres, new_id};
use crate::storage::lines::is_torn;
use crate::storage::version::LINE_START;

const READ: &str = "
    SELECT number, line::text FROM review_lines
    WHERE schema_name = $1 AND log = $2 AND number > $3 ORDER BY number";

const APPEND: &str = "
    INSERT INTO review_lines VALUES ($1, $2, $3 + 1, $4::json)
    ON CONFLICT DO NOTHING RETURNING number";

const IMPORT: &str = "
    INSERT INTO review_lines
    SELECT $1, 'journal', number, line::json FROM unnest($2) WITH ORDINALITY AS old (line, number)
    WHERE NOT EXISTS (SELECT FROM review_lines WHERE schema_name = $1 AND log = 'journal')
    ON CONFLICT DO NOTHING";

const REMOVE: &str = "DELETE FROM review_lines WHERE schema_name = $1 AND log = $2";

const BEGUN: &str =
    "SELECT log FROM review_lines WHERE schema_name = $1 AND log = ANY ($2) AND number = 1";

const CLAIMS: &str = "
    SELECT (SELECT value FROM review_values WHERE schema_name = $1 AND name = 'claims'), now()";

const SWAP_CLAIMS: &str = "
    INSERT INTO review_values AS old VALUES ($1, 'claims', $3)
    ON CONFLICT (schema_name, name) DO UPDATE SET value = $3, written_at = now()
    WHERE old.value = $2 RETURNING name";

const TAKE_LEASE: &str = "
    INSERT INTO review_values AS old VALUES ($1, 'delivery', $2)
    ON CONFLICT (schema_name, name) DO UPDATE SET value = $2, written_at = now()
    WHERE old.value = $2 OR old.written_at < now() - make_interval(secs => $3) RETURNING name";

const END_LEASE: &str =
    "DELETE FROM review_values WHERE schema_name = $1 AND name = 'delivery' AND value = $2";

const LETTER: &str = "SELECT letter::text FROM dlq_events WHERE schema_name = $1 AND event_id = $2";

/// How long a server that died in a delivery keeps the others from theirs.
const LEASE: Duration = Duration::from_secs(12);
const ASK_FOR_LEASE_EVERY: Duration = Duration::from_millis(100);

pub(in crate::review) struct PostgresBackend {
    tables: ReviewTables,
    /// Its journal is taken over, so that a review that moves here delivers nothing twice.
    folder: FolderBackend,
    prepared: OnceCell<()>,
}

/// The rows of one type's review.
#[derive(Clone)]
struct ReviewTables {
    database: Postgres,
    schema_name: String,
}

type Values<'a> = &'a [(&'a (dyn ToSql + Sync), Type)];

impl PostgresBackend {
    pub fn new(database: Postgres, schema_name: &str, folder: FolderBackend) -> Self {
        Self {
            tables: ReviewTables {
                database,
                schema_name: schema_name.to_owned(),
            },
            folder,
            prepared: OnceCell::new(),
        }
    }

    async fn tables(&self) -> Result<&ReviewTables, Error> {
        self.prepared.get_or_try_init(|| self.prepare()).await?;
        Ok(&self.tables)
    }

    async fn prepare(&self) -> Result<(), Error> {
        let create = include_str!("tables.sql");
        self.tables.database.query(create, &[]).await?;
        let journal = self.folder.read(ReviewLog::Journal, LogPosition::default());
        let lines = journal.await?.lines;
        let whole = lines.iter().filter(|(_, line)| !is_torn(line, LINE_START));
        let whole: Vec<_> = whole.map(|(_, it)| String::from_utf8_lossy(it)).collect();
        let values = [(&whole as _, Type::TEXT_ARRAY)];
        self.tables.query(IMPORT, &values).await.map(drop)
    }

    async fn query(&self, sql: &str, values: Values<'_>) -> Result<Vec<Row>, Error> {
        self.tables().await?.query(sql, values).await
    }
}

impl ReviewTables {
    /// `$1` is the name of the type, and `values` follow it.
    async fn query(&self, sql: &str, values: Values<'_>) -> Result<Vec<Row>, Error> {
        let all = [&[(&self.schema_name as _, Type::TEXT)], values].concat();
        self.database.query(sql, &all).await
    }

    async fn take_lease(&self, holder: &str) -> Result<bool, Error> {
        let seconds = LEASE.as_secs_f64();
        let values = [(&holder as _, Type::TEXT), (&seconds as _, Type::FLOAT8)];
        Ok(!self.query(TAKE_LEASE, &values).await?.is_empty())
    }

    /// Renews the lease until the sender of `released` is dropped, and then ends it.
    async fn keep_lease(self, holder: String, mut released: oneshot::Receiver<()>) {
        while timeout(LEASE / 4, &mut released).await.is_err() {
            if let Err(error) = self.take_lease(&holder).await {
                tracing::warn!(%error, "the lease of a delivery was not renewed");
            }
        }
        if let Err(error) = self.query(END_LEASE, &[(&holder, Type::TEXT)]).await {
            tracing::warn!(%error, "the lease of a delivery is left to lapse");
        }
    }
}

impl Backend for PostgresBackend {
    fn read<'a>(&'a self, log: ReviewLog<'a>, from: LogPosition) -> BackendFuture<'a, LogTail> {
        Box::pin(async move {
            let (name, after) = (name_of(log), from.lines.cast_signed());
            let values = [(&name as _, Type::TEXT), (&after as _, Type::INT8)];
            let mut tail = LogTail {
                place: format!("{:?}, {name}", self.tables.database),
                end: from,
                ..LogTail::default()
            };
            for row in self.query(READ, &values).await? {
                tail.end.lines = column::<i64>(&row, 0)?.cast_unsigned();
                let line = column::<String>(&row, 1)?;
                tail.lines.push((tail.end.lines, line.into_bytes()));
            }
            Ok(tail)
        })
    }

    fn append<'a>(
        &'a self,
        log: ReviewLog<'a>,
        end: LogPosition,
        line: String,
    ) -> BackendFuture<'a, bool> {
        Box::pin(async move {
            let (name, after) = (name_of(log), end.lines.cast_signed());
            let values = [
                (&name as _, Type::TEXT),
                (&after as _, Type::INT8),
                (&line as _, Type::TEXT),
            ];
            Ok(!self.query(APPEND, &values).await?.is_empty())
        })
    }

    fn remove_draft<'a>(&'a self, event_id: &'a str) -> BackendFuture<'a, ()> {
        Box::pin(async {
            let name = name_of(ReviewLog::Draft(event_id));
            self.query(REMOVE, &[(&name, Type::TEXT)]).await.map(drop)
        })
    }

    fn drafted(&self, event_ids: Vec<String>) -> BackendFuture<'_, HashSet<String>> {
        Box::pin(async move {
            let name = |id: &String| name_of(ReviewLog::Draft(id));
            let names: Vec<_> = event_ids.iter().map(name).collect();
            let rows = self.query(BEGUN, &[(&names, Type::TEXT_ARRAY)]).await?;
            let begun = rows.iter().map(|row| column::<String>(row, 0));
            let begun = begun.collect::<Result<HashSet<_>, _>>()?;
            let has_draft = |id: &String| begun.contains(&name(id));
            Ok(event_ids.into_iter().filter(has_draft).collect())
        })
    }

    fn claims(&self) -> BackendFuture<'_, (String, Timestamp)> {
        Box::pin(async {
            let row = self.query(CLAIMS, &[]).await?.pop();
            let row = row.ok_or_else(|| other_layout("no row came"))?;
            let claims = column::<Option<String>>(&row, 0)?.unwrap_or_default();
            let now = Timestamp::try_from(column::<SystemTime>(&row, 1)?);
            Ok((claims, now.map_err(other_layout)?))
        })
    }

    fn swap_claims(&self, old: String, new: String) -> BackendFuture<'_, bool> {
        Box::pin(async move {
            let values = [(&old as _, Type::TEXT), (&new as _, Type::TEXT)];
            Ok(!self.query(SWAP_CLAIMS, &values).await?.is_empty())
        })
    }

    fn lock_delivery(&self) -> BackendFuture<'_, Box<dyn Send>> {
        Box::pin(async {
            let (tables, holder, since) = (self.tables().await?, new_id(), Instant::now());
            while !tables.take_lease(&holder).await? {
                if since.elapsed() > 2 * LEASE {
                    let message = "another server has been delivering for a long time";
                    return Err(Error::new(ErrorKind::Unavailable, message));
                }
                sleep(ASK_FOR_LEASE_EVERY).await;
            }
            let (lock, released) = oneshot::channel();
            tokio::spawn(tables.clone().keep_lease(holder, released));
            Ok(Box::new(lock) as Box<dyn Send>)
        })
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn settled_letter<'a>(&'a self, event_id: &'a str) -> BackendFuture<'a, Option<Letter>> {
        Box::pin(async move {
            let row = self.query(LETTER, &[(&event_id, Type::TEXT)]).await?.pop();
            row.map(|row| Letter::from_json(column::<&str>(&row, 0)?))
                .transpose()
        })
    }
}

/// A `text` column cannot hold NUL.
fn name_of(log: ReviewLog<'_>) -> String {
    match log {
        ReviewLog::Journal => "journal".to_owned(),
        ReviewLog::Draft(event_id) => format!("draft {}", event_id.escape_debug()),
    }
}

fn column<'a, T: FromSql<'a>>(row: &'a Row, at: usize) -> Result<T, Error> {
    row.try_get(at).map_err(other_layout)
}

fn other_layout(cause: impl std::fmt::Display) -> Error {
    let message = format_args!("the review's tables have another layout: {cause}");
    Error::new(ErrorKind::Unavailable, message)
}
