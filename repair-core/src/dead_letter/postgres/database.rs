use std::pin::pin;
use std::time::Duration;

use futures_util::future::{join3, poll_immediate};
use tokio::sync::Mutex;
use tokio_postgres::config::Host;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Row};

use super::address::Address;
use super::tls;
use crate::dead_letter::Error;
use crate::dead_letter::blocking::unblock;
use crate::dead_letter::link::Server;

#[derive(Clone)]
pub(super) struct Database {
    pub address: Address,
    pub root_certificates: Option<String>,
}

/// A connection that many tasks share.
pub(super) struct Session {
    client: Client,
    /// Held while a transaction's statements are queued, so that no others come between them.
    turn: Mutex<()>,
}

impl Session {
    /// Runs a statement in a transaction of its own, in one round trip.
    ///
    /// The settings are the transaction's, since a pooler gives each to another session. A write
    /// must be durable whatever the server's default, and the server must give up on a lock itself,
    /// or each call that times out would leave a backend waiting.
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
        let turn = self.turn.lock().await;
        let ended = poll_immediate(&mut transaction).await;
        drop(turn);
        let (started, rows, committed) = match ended {
            Some(results) => results,
            None => transaction.await,
        };
        let rows = started.and(rows)?;
        committed.map(|()| rows)
    }
}

impl Server for Database {
    type Connection = Session;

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

    async fn connect(&self) -> Result<Session, Error> {
        let pems = self.address.authority.iter().chain(&self.root_certificates);
        let (pems, allows_any_name): (Vec<_>, _) =
            (pems.cloned().collect(), self.address.allows_any_name);
        let tls = unblock(move || tls::connector(&pems, allows_any_name)).await?;
        let connected = self.address.config.connect(tls).await;
        let (client, connection) = connected.map_err(|cause| refusal(&cause))?;
        // It ends with the client. Its failure shows in the client's next call.
        tokio::spawn(connection);
        let created = client.batch_execute(include_str!("table.sql")).await;
        created.map_err(|cause| Error::unavailable("cannot create dlq_events", &cause))?;
        let turn = Mutex::default();
        Ok(Session { client, turn })
    }

    fn is_open(session: &Session) -> bool {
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
