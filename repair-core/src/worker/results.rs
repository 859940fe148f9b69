use tokio_postgres::Row;
use tokio_postgres::types::Type;

use crate::dead_letter::postgres::{REPLACE_ERROR, letter_columns, without_nul};
use crate::dead_letter::{Error, Letter, Postgres};
use crate::run::DocumentIdentity;
use crate::schema::Schema;

// One statement, so that only the result which is taken leaves its letter.
const STORE: &str = "
    WITH taken AS (
        INSERT INTO repair_results (identity, schema_name, document_id, status, result)
        VALUES ($7, $8, $9, $10, $11::json)
        ON CONFLICT (identity) DO UPDATE
        SET (stored_at, document_id, status, result) =
            (now(), excluded.document_id, excluded.status, excluded.result)
        WHERE repair_results.status = 'error'
        RETURNING identity)
    INSERT INTO dlq_events (event_id, schema_name, status, document_id, last_error, letter)
    SELECT $1, $2, $3, $4, $5, $6::json FROM taken WHERE $1 IS NOT NULL";

// This cannot be a part of `STORE`, which does not see the letter of a worker that it had to wait for.
const SETTLE_IF_DONE: &str = "
    WITH done AS (SELECT FROM repair_results WHERE identity = $1 AND status <> 'error'),
    settled AS (
        UPDATE dlq_events SET settled_at = now(), leased_by = NULL
        WHERE event_id = $2 AND status = 'error' AND settled_at IS NULL
            AND EXISTS (SELECT FROM done))
    SELECT FROM done";

const REMOVE_ERROR: &str = "
    WITH removed AS (
        DELETE FROM repair_results WHERE identity = $1 AND status = 'error' RETURNING identity)
    UPDATE dlq_events SET settled_at = now(), leased_by = NULL
    WHERE starts_with(event_id, $2) AND status = 'error' AND settled_at IS NULL
        AND EXISTS (SELECT FROM removed)";

/// One result for each document, in the `PostgreSQL` table `repair_results`, with its letter in the
/// same database's [store](Postgres).
///
/// The first result of an identity stands, unless its status is `error`: a later one replaces that,
/// and settles its letter. The table needs `SELECT`, `INSERT`, `UPDATE` and `DELETE`.
#[derive(Clone, Debug)]
pub struct ResultTable {
    database: Postgres,
    schema_name: String,
}

/// How one document ended, for a [`ResultTable`].
#[derive(Clone, Debug)]
pub struct DocumentResult {
    /// What it is stored under.
    pub identity: DocumentIdentity,
    /// The document's own id, for queries.
    pub document_id: Option<String>,
    /// `valid`, or a [`Status`](crate::Status).
    pub status: String,
    /// What your queries will read, such as the record, as JSON.
    pub json: String,
    /// The letter that a [`Job`](crate::run::Job) made for it, if any.
    pub letter: Option<Letter>,
}

impl ResultTable {
    /// Connects, and creates the tables that are missing.
    pub async fn open(database: Postgres, schema: &Schema) -> Result<Self, Error> {
        database.query(include_str!("results.sql"), &[]).await?;
        let schema_name = without_nul(schema.name());
        Ok(Self {
            database,
            schema_name,
        })
    }

    /// Whether the document has a result that is not an error, so that it needs no call.
    ///
    /// It also settles the letter of an earlier error, in case a worker was killed before that.
    pub async fn is_done(&self, identity: DocumentIdentity) -> Result<bool, Error> {
        let done = self.query_on(SETTLE_IF_DONE, identity).await?;
        Ok(!done.is_empty())
    }

    /// Commits the result and its letter together, unless the document [is done](Self::is_done).
    /// After an error it is safe to store it again.
    pub async fn store(&self, result: &DocumentResult) -> Result<(), Error> {
        let of_letter = result.letter.as_ref().map(letter_columns);
        let of_result = [
            Some(result.identity.to_string()),
            Some(self.schema_name.clone()),
            result.document_id.as_deref().map(without_nul),
            Some(without_nul(&result.status)),
            Some(result.json.clone()),
        ];
        let columns: Vec<_> = of_letter
            .unwrap_or_default()
            .into_iter()
            .chain(of_result)
            .collect();
        let values: Vec<_> = columns.iter().map(|text| (text as _, Type::TEXT)).collect();
        let statement = format!("{STORE} {REPLACE_ERROR}");
        self.database.query(&statement, &values).await?;
        self.is_done(result.identity).await.map(drop)
    }

    /// Removes the error that is stored under the place of an input which can now be read, and settles
    /// its letters.
    pub async fn remove_error(&self, place: DocumentIdentity) -> Result<(), Error> {
        self.query_on(REMOVE_ERROR, place).await.map(drop)
    }

    async fn query_on(&self, sql: &str, identity: DocumentIdentity) -> Result<Vec<Row>, Error> {
        let ids = [identity.to_string(), identity.error_letter_id()];
        let values = ids.each_ref().map(|id| (id as _, Type::TEXT));
        self.database.query(sql, &values).await
    }
}
