use std::pin::pin;
use std::time::Duration;

use futures_util::future::{join3, poll_immediate};
use tokio::sync::Mutex;
use tokio_postgres::config::Host;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Row};

use super::address::ConnectionString;
use super::tls;
use crate::dead_letter::Error;
use crate::dead_letter::blocking::unblock;
use crate::dead_letter::link::StoreServer;

#[derive(Clone)]
pub(super) struct Database {
    pub address: ConnectionString,
    pub root_certificates: Option<String>,
}

/// A connection that many tasks share.
pub(super) struct DatabaseSession {
    client: Client,
    /// Held while a transaction's statements are queued, so that no others come between them.
    queueing: Mutex<()>,
}

impl DatabaseSession {
    /// Runs a statement in a transaction of its own, in one round trip.
    ///
    /// Settings are made for each transaction, since a pooler may run each in another session. A
    /// write must be durable whatever the server's default. The server must give up on a lock
    /// itself, or each call that times out would leave a backend waiting.
    pub async fn query(
        &self,
        sql: &str,
        values: &[(&(dyn ToSql + Sync), Type)],
        lock_timeout: Duration,
    ) -> Result<Vec<Row>, tokio_postgres::Error> {
        let millis = lock_timeout.as_millis().clamp(1, i32::MAX as u128);
        let begin = format!(
            "BEGIN; SET LOCAL lock_timeout = {millis};
             SELECT set_config('synchronous_commit', 'on', true)
             WHERE current_setting('synchronous_commit') = 'off'"
        );
        let mut transaction = pin!(join3(
            self.client.batch_execute(&begin),
            self.client.query_typed(sql, values),
            self.client.batch_execute("COMMIT"),
        ));
        // The client queues a statement when it is first polled, and sends it even if it is dropped.
        let queueing = self.queueing.lock().await;
        let ended = poll_immediate(&mut transaction).await;
        drop(queueing);
        let (started, rows, committed) = match ended {
            Some(results) => results,
            None => transaction.await,
        };
        let rows = started.and(rows)?;
        committed.map(|()| rows)
    }
}

impl StoreServer for Database {
    type Connection = DatabaseSession;

    fn name(&self) -> String {
        let config = &self.address.config;
        let host = match config.get_hosts().first() {
            Some(Host::Tcp(name)) => name.clone(),
            #[cfg(unix)]
            Some(Host::Unix(folder)) => folder.display().to_string(),
            None => String::new(),
        };
        let port = config.get_ports().first().unwrap_or(&5432);
        let database = config.get_dbname().unwrap_or_default();
        format!("PostgreSQL at {host}:{port}/{database}")
    }

    async fn connect(&self) -> Result<DatabaseSession, Error> {
        let pems = self.address.authority.iter().chain(&self.root_certificates);
        let pems: Vec<_> = pems.cloned().collect();
        let allows_any_name = self.address.allows_any_name;
        let tls = unblock(move || tls::connector(&pems, allows_any_name)).await?;
        let connected = self.address.config.connect(tls).await;
        let (client, connection) = connected.map_err(|cause| refusal(&cause))?;
        // The task ends with the client, and its failure shows in the client's next call.
        tokio::spawn(connection);
        let created = client.batch_execute(include_str!("table.sql")).await;
        created.map_err(|cause| Error::unavailable("cannot create dlq_events", &cause))?;
        let queueing = Mutex::default();
        Ok(DatabaseSession { client, queueing })
    }

    fn is_open(session: &DatabaseSession) -> bool {
        !session.client.is_closed()
    }
}

fn refusal(cause: &tokio_postgres::Error) -> Error {
    let error = Error::unavailable("cannot connect", cause);
    if !error.to_string().contains("invalid peer certificate") {
        return error;
    }
    let advice = "give its authority, such as your host's CA bundle, in sslrootcert=FILE or \
                  `root_certificates`; if only the name differs, use sslmode=verify-ca";
    Error::new(error.kind(), format_args!("{error} ({advice})"))
}
