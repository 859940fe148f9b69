//! Where letters are kept: in a file, or on the server at a URL.

#[cfg(feature = "kafka")]
mod kafka;
#[cfg(feature = "sqs")]
mod sqs;
mod url;

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use repair_core::dead_letter::{Amqp, Jsonl, Postgres, Store};

pub use self::url::{ServerUrl, public_part};

/// Any text is an address, since a usage error would quote a password. Opening it finds the faults.
#[derive(Clone)]
pub enum StoreAddress {
    File(PathBuf),
    Server(ServerUrl),
}

impl From<OsString> for StoreAddress {
    fn from(text: OsString) -> Self {
        let url = ServerUrl::parse(&text.to_string_lossy());
        url.map_or_else(|| Self::File(text.into()), Self::Server)
    }
}

impl StoreAddress {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Server(_) => None,
        }
    }

    /// The store, not yet connected, if it is a database.
    pub fn postgres(&self) -> Result<Option<Postgres>> {
        match self {
            Self::Server(url) if matches!(url.scheme(), "postgres" | "postgresql") => {
                Ok(Some(Postgres::new(&url.with_secrets())?))
            }
            _ => Ok(None),
        }
    }

    /// Creates what is missing, and connects at once, so that a fault shows before a call is paid for.
    pub async fn open(&self) -> Result<Arc<dyn Store>> {
        if let Some(store) = self.postgres()? {
            store.connect().await?;
            return Ok(Arc::new(store));
        }
        let url = match self {
            Self::File(path) => return Ok(Arc::new(Jsonl::open(path)?)),
            Self::Server(url) => url,
        };
        match url.scheme() {
            "amqp" | "amqps" => {
                let (broker, queue) = broker_and_queue(url, "dlq_events")?;
                let store = Amqp::new(&broker, &queue)?;
                store.connect().await?;
                Ok(Arc::new(store))
            }
            #[cfg(feature = "kafka")]
            "kafka" => Ok(Arc::new(kafka::open(url).await?)),
            #[cfg(feature = "sqs")]
            "sqs" => Ok(Arc::new(sqs::open(url).await?)),
            feature if ["kafka", "sqs"].contains(&feature) => bail!(
                "this build cannot reach {url}: install the command with `--features {feature}`"
            ),
            _ => bail!(
                "{url} is no store of letters: give a file, or a URL that begins with \
                 postgres://, amqp://, amqps://, kafka:// or sqs://"
            ),
        }
    }

    /// Opens the store, but does not create a file whose name is mistyped.
    pub async fn open_existing(&self) -> Result<Arc<dyn Store>> {
        if let Some(path) = self.path() {
            Jsonl::read(path)?;
        }
        self.open().await
    }
}

impl fmt::Display for StoreAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Server(url) => url.fmt(f),
        }
    }
}

/// The URL for an AMQP client, and the queue that its option `queue` names.
pub fn broker_and_queue(url: &ServerUrl, default_queue: &str) -> Result<(String, String)> {
    const KNOWN: [&str; 6] = [
        "queue",
        "auth_mechanism",
        "channel_max",
        "connection_timeout",
        "frame_max",
        "heartbeat",
    ];
    let mut queue = default_queue.to_owned();
    for (name, value) in url.split()?.1 {
        // The client passes over what it does not know, so a slip would lead to another queue.
        ensure!(
            KNOWN.contains(&name.as_str()),
            "{url} has an unknown option: AMQP takes {}",
            KNOWN.join(", ")
        );
        if name == "queue" {
            queue = value;
        }
    }
    Ok((url.with_secrets(), queue))
}
