use std::time::SystemTime;

use tokio::task::JoinHandle;
use tokio_postgres::types::Type;

use super::{Postgres, column, without_nul};
use crate::dead_letter::{Error, ErrorKind, Filter, Letter, Pass};
use crate::provider::BoxFuture;

// A letter whose lease ended after this pass began was just tried by another worker. It is skipped,
// so that workers side by side do not each pay for a letter that fails again.
const TAKE: &str = "
    UPDATE dlq_events SET leased_by = $1, leased_until = now() + make_interval(secs => $2)
    WHERE id = (
        SELECT id FROM dlq_events
        WHERE settled_at IS NULL AND id > $3 AND stored_at <= $4
            AND (leased_until IS NULL OR leased_until < $4)
            AND ($5 IS NULL OR schema_name = $5) AND ($6 IS NULL OR event_id = $6)
        ORDER BY id LIMIT 1
        FOR UPDATE SKIP LOCKED)
    RETURNING id, letter::text";

const RENEW: &str = "
    UPDATE dlq_events SET leased_until = now() + make_interval(secs => $3)
    WHERE id = $1 AND leased_by = $2";

const GIVE_BACK: &str = "
    UPDATE dlq_events SET leased_by = NULL, leased_until = now() WHERE id = $1 AND leased_by = $2";

// The result has been handed over, so the letter is settled even if its lease was lost.
const SETTLE: &str = "
    UPDATE dlq_events SET settled_at = coalesce(settled_at, now()), leased_by = NULL WHERE id = $1";

struct TablePass {
    store: Postgres,
    filter: Filter,
    holder: i64,
    /// By the server's clock, as all lease times are.
    began: SystemTime,
    after: i64,
    held: Option<Lease>,
}

struct Lease {
    id: i64,
    is_letter: bool,
    renewals: JoinHandle<()>,
}

pub(super) async fn start(store: Postgres, filter: Filter) -> Result<Box<dyn Pass>, Error> {
    let rows = store.query("SELECT now()", &[]).await?;
    let no_time = || Error::new(ErrorKind::Unavailable, "PostgreSQL did not tell the time");
    Ok(Box::new(TablePass {
        began: column(rows.first().ok_or_else(no_time)?, 0)?,
        store,
        filter,
        holder: crate::provider::random().cast_signed(),
        after: 0,
        held: None,
    }))
}

impl TablePass {
    async fn take(&mut self) -> Result<Option<Letter>, Error> {
        let seconds = self.store.lease.as_secs_f64();
        let schema = self.filter.schema.as_deref().map(without_nul);
        let event_id = self.filter.event_id.as_deref().map(without_nul);
        let values = [
            (&self.holder as _, Type::INT8),
            (&seconds as _, Type::FLOAT8),
            (&self.after as _, Type::INT8),
            (&self.began as _, Type::TIMESTAMPTZ),
            (&schema as _, Type::TEXT),
            (&event_id as _, Type::TEXT),
        ];
        let Some(row) = self.store.query(TAKE, &values).await?.pop() else {
            return Ok(None);
        };
        let id = column(&row, 0)?;
        let letter = self.store.letter_in(&row);
        self.after = id;
        self.held = Some(Lease {
            id,
            is_letter: letter.is_ok(),
            renewals: tokio::spawn(renew(self.store.clone(), id, self.holder)),
        });
        letter.map(Some)
    }

    async fn give_back(&mut self) -> Result<(), Error> {
        let Some(id) = self.held.take().map(|lease| lease.id) else {
            return Ok(());
        };
        let values = [(&id as _, Type::INT8), (&self.holder as _, Type::INT8)];
        self.store.query(GIVE_BACK, &values).await.map(drop)
    }
}

impl Pass for TablePass {
    fn next(&mut self) -> BoxFuture<'_, Result<Option<Letter>, Error>> {
        Box::pin(async {
            self.give_back().await?;
            self.take().await
        })
    }

    fn settle(&mut self) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(async {
            let lease = self.held.take_if(|lease| lease.is_letter);
            let lease = lease.ok_or_else(Error::nothing_held)?;
            let values = [(&lease.id as _, Type::INT8)];
            self.store.query(SETTLE, &values).await.map(drop)
        })
    }

    fn close(mut self: Box<Self>) -> BoxFuture<'static, Result<(), Error>> {
        Box::pin(async move { self.give_back().await })
    }
}

async fn renew(store: Postgres, id: i64, holder: i64) {
    let seconds = store.lease.as_secs_f64();
    loop {
        tokio::time::sleep(store.lease / 4).await;
        let values = [
            (&id as _, Type::INT8),
            (&holder as _, Type::INT8),
            (&seconds as _, Type::FLOAT8),
        ];
        if let Err(error) = store.query(RENEW, &values).await {
            tracing::warn!(%error, "a dead letter's lease was not renewed");
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.renewals.abort();
    }
}
