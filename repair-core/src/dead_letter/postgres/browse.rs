//! Reads the unsettled letters a page at a time, and leases none.

use std::vec;

use tokio_postgres::Row;
use tokio_postgres::types::Type;

use super::{Postgres, column, without_nul};
use crate::dead_letter::{Error, Filter, Letter, Pass};
use crate::provider::BoxFuture;

const PAGE: &str = "
    SELECT id, letter::text FROM dlq_events
    WHERE settled_at IS NULL AND id > $1
        AND ($2 IS NULL OR schema_name = $2) AND ($3 IS NULL OR event_id = $3)
    ORDER BY id LIMIT 32";

struct BrowsePass {
    store: Postgres,
    filter: Filter,
    after: i64,
    rows: vec::IntoIter<Row>,
}

pub(super) fn start(store: Postgres, filter: Filter) -> Box<dyn Pass> {
    Box::new(BrowsePass {
        store,
        filter,
        after: 0,
        rows: Vec::new().into_iter(),
    })
}

impl BrowsePass {
    async fn take(&mut self) -> Result<Option<Letter>, Error> {
        if self.rows.as_slice().is_empty() {
            let schema = self.filter.schema.as_deref().map(without_nul);
            let event_id = self.filter.event_id.as_deref().map(without_nul);
            let values = [
                (&self.after as _, Type::INT8),
                (&schema as _, Type::TEXT),
                (&event_id as _, Type::TEXT),
            ];
            self.rows = self.store.query(PAGE, &values).await?.into_iter();
        }
        let Some(row) = self.rows.next() else {
            return Ok(None);
        };
        self.after = column(&row, 0)?;
        self.store.letter_in(&row).map(Some)
    }
}

impl Pass for BrowsePass {
    fn next(&mut self) -> BoxFuture<'_, Result<Option<Letter>, Error>> {
        Box::pin(self.take())
    }

    fn settle(&mut self) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(async { Err(Error::nothing_held()) })
    }
}
