use std::process::Command;

use lapin::options::{BasicPublishOptions, ConfirmSelectOptions, QueueDeclareOptions};
use lapin::types::FieldTable;
use lapin::{BasicProperties, Channel, Connection, ConnectionProperties};
use tokio_postgres::{NoTls, SimpleQueryMessage};

use crate::support::{Desk, Ran};

/// A database and a queue that no other test has.
pub struct Servers<'a> {
    desk: &'a Desk,
    name: String,
    pub database: String,
    pub queue: String,
}

fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set: run tests/system/services"))
}

/// Ends a server without warning, and starts it again.
pub fn crash(server: &str) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/system/services");
    let status = Command::new(script).args(["--crash", server]).status();
    assert!(status.unwrap().success());
}

impl<'a> Servers<'a> {
    pub fn new(desk: &'a Desk) -> Self {
        let name = format!("test_{:x}", fastrand::u64(..));
        let mut servers = Self {
            desk,
            database: setting("POSTGRES_URL"),
            queue: format!("{}?queue={name}", setting("AMQP_URL")),
            name,
        };
        servers.sql(&format!("CREATE DATABASE {}", servers.name));
        let own = format!("/{}?", servers.name);
        servers.database = servers.database.replace("/postgres?", &own);
        servers
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.desk.command(arguments);
        command.env("REPAIR_QUEUE", &self.queue);
        command.env("REPAIR_DATABASE", &self.database);
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(self.command(arguments).spawn().unwrap())
    }

    /// The rows of a statement, each with spaces between its columns.
    pub fn sql(&self, statement: &str) -> Vec<String> {
        let messages = self.desk.runtime.block_on(async {
            let (client, connection) = tokio_postgres::connect(&self.database, NoTls).await?;
            tokio::spawn(connection);
            client.simple_query(statement).await
        });
        let line = |message| match message {
            SimpleQueryMessage::Row(row) => {
                let columns = (0..row.len()).map(|at| row.get(at).unwrap_or("null"));
                Some(columns.collect::<Vec<_>>().join(" "))
            }
            _ => None,
        };
        messages.unwrap().into_iter().filter_map(line).collect()
    }

    /// Each result's document and status.
    pub fn results(&self) -> Vec<String> {
        self.sql("SELECT document_id, status FROM repair_results ORDER BY 1, 2")
    }

    /// The document and status of each letter that is not settled.
    pub fn letters(&self) -> Vec<String> {
        self.sql(
            "SELECT document_id, status FROM dlq_events WHERE settled_at IS NULL ORDER BY 1, 2",
        )
    }

    /// Puts a message on the queue, as another program would.
    pub fn publish(&self, body: &[u8], properties: BasicProperties) {
        self.desk.runtime.block_on(async {
            let (channel, _) = self.declare().await;
            let (queue, options) = (self.name.as_str().into(), BasicPublishOptions::default());
            let sent = channel.basic_publish("".into(), queue, options, body, properties);
            assert!(sent.await.unwrap().await.unwrap().is_ack());
        });
    }

    /// How many messages are in the queue, and held by no worker.
    pub fn ready(&self) -> u32 {
        self.desk.runtime.block_on(self.declare()).1
    }

    async fn declare(&self) -> (Channel, u32) {
        let connection = Connection::connect(&self.queue, ConnectionProperties::default()).await;
        let channel = connection.unwrap().create_channel().await.unwrap();
        let confirms = channel.confirm_select(ConfirmSelectOptions::default());
        confirms.await.unwrap();
        let (name, options) = (self.name.as_str().into(), QueueDeclareOptions::durable());
        let queue = channel.queue_declare(name, options, FieldTable::default());
        let ready = queue.await.unwrap().message_count();
        (channel, ready)
    }
}
