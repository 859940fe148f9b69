//! Marks the letters that a person has decided, in the table `dlq_decided`.
//!
//! The first mark creates the table, so a program without reviews needs no right to it.

use tokio_postgres::types::Type;

use super::{Postgres, without_nul};
use crate::dead_letter::Error;

const CREATE: &str = "
    DO $$ BEGIN
        PERFORM pg_advisory_xact_lock(hashtext('dlq_decided'));
        CREATE TABLE IF NOT EXISTS dlq_decided (event_id text PRIMARY KEY);
    END $$";
const HAS_TABLE: &str = "SELECT WHERE to_regclass('dlq_decided') IS NOT NULL";
const MARK: &str = "INSERT INTO dlq_decided VALUES ($1) ON CONFLICT DO NOTHING";
const UNMARK: &str = "DELETE FROM dlq_decided WHERE event_id = $1";
const FIND: &str = "SELECT FROM dlq_decided WHERE event_id = $1";

pub(super) async fn mark(store: &Postgres, event_id: &str, is_decided: bool) -> Result<(), Error> {
    if !has_table(store).await? {
        store.query(CREATE, &[]).await?;
    }
    let event_id = without_nul(event_id);
    let statement = if is_decided { MARK } else { UNMARK };
    store.query(statement, &[(&event_id, Type::TEXT)]).await?;
    Ok(())
}

pub(super) async fn is_marked(store: &Postgres, event_id: &str) -> Result<bool, Error> {
    if !has_table(store).await? {
        return Ok(false);
    }
    let event_id = without_nul(event_id);
    let marks = store.query(FIND, &[(&event_id, Type::TEXT)]).await?;
    Ok(!marks.is_empty())
}

async fn has_table(store: &Postgres) -> Result<bool, Error> {
    Ok(!store.query(HAS_TABLE, &[]).await?.is_empty())
}
