//! A connection to a server that is made when needed, and made again after a failure.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;

use super::{Error, ErrorKind};

/// Where a server is and how to connect to it.
pub(crate) trait StoreServer: Send + Sync {
    type Connection: Send + Sync;

    /// Names the store in errors and `Debug`, so it holds no password.
    fn name(&self) -> String;

    fn connect(&self) -> impl Future<Output = Result<Self::Connection, Error>> + Send;

    fn is_open(connection: &Self::Connection) -> bool;
}

pub(crate) struct Link<S: StoreServer> {
    pub server: S,
    pub timeout: Duration,
    current: Arc<Mutex<Option<Arc<S::Connection>>>>,
}

/// Clones share the connection.
impl<S: StoreServer + Clone> Clone for Link<S> {
    fn clone(&self) -> Self {
        Self {
            server: self.server.clone(),
            timeout: self.timeout,
            current: Arc::clone(&self.current),
        }
    }
}

impl<S: StoreServer> Link<S> {
    pub fn new(server: S) -> Self {
        Self {
            server,
            timeout: Duration::from_secs(10),
            current: Arc::default(),
        }
    }

    /// Gives the settings to change. This clone will connect anew, and the others keep the old
    /// connection.
    pub fn reconfigure(&mut self) -> &mut S {
        self.current = Arc::default();
        &mut self.server
    }

    /// Runs `work` on the connection, within the timeout.
    pub async fn run<T, F>(&self, work: impl FnOnce(Arc<S::Connection>) -> F) -> Result<T, Error>
    where
        F: Future<Output = Result<T, Error>>,
    {
        let mut used = None;
        let connected = async {
            let connection = self.connection().await?;
            used = Some(Arc::clone(&connection));
            work(connection).await
        };
        let result = self.in_time(connected).await;
        // Forget the connection that failed: one that a firewall has dropped looks open for minutes.
        if matches!(&result, Err(error) if error.kind() == ErrorKind::Unavailable)
            && let Ok(mut current) = self.current.try_lock()
        {
            current.take_if(|current| used.is_some_and(|used| Arc::ptr_eq(current, &used)));
        }
        result
    }

    pub async fn in_time<T>(
        &self,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let result = tokio::time::timeout(self.timeout, work).await;
        let result = result.unwrap_or_else(|_| Err(Error::timed_out(self.timeout)));
        result.map_err(|error| error.at(self.server.name()))
    }

    async fn connection(&self) -> Result<Arc<S::Connection>, Error> {
        let mut current = self.current.lock().await;
        match &*current {
            Some(connection) if S::is_open(connection) => Ok(Arc::clone(connection)),
            _ => Ok(Arc::clone(
                current.insert(Arc::new(self.server.connect().await?)),
            )),
        }
    }
}

/// Refuses a URL whose password could be taken for its host or path, which errors do show.
#[cfg(any(feature = "amqp", feature = "postgres"))]
pub(super) fn check_credentials(url: &str) -> Result<(), Error> {
    let after_scheme = url.split_once("://").map(|(_, rest)| rest);
    match after_scheme.and_then(|rest| rest.rsplit_once('@')) {
        Some((credentials, _)) if credentials.contains(['@', '/', '?', '#']) => Err(Error::new(
            ErrorKind::Invalid,
            "the URL is ambiguous: percent-encode any @ / ? or # in its names and password",
        )),
        _ => Ok(()),
    }
}
