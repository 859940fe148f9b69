use std::sync::Arc;

use rustls::pki_types::{CertificateDer, pem::PemObject};
use tokio_postgres::config::Host;
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::dead_letter::blocking::unblock;
use crate::dead_letter::link::{Server, check_credentials};
use crate::dead_letter::{Error, ErrorKind};

#[derive(Clone)]
pub(super) struct Database {
    config: Config,
    pub root_certificates: Option<String>,
}

impl Database {
    pub fn parse(url: &str) -> Result<Self, Error> {
        check_credentials(url)?;
        // The client does not know `verify-full`, which is what `require` means here.
        let url = url.trim().replace("sslmode=verify-full", "sslmode=require");
        // The parser's own message may quote a piece of the password.
        let config = url.parse().map_err(|_| {
            let message = "the PostgreSQL connection string is malformed or has an unknown option: \
                           expected postgres://user:password@host:port/database?sslmode=require";
            Error::new(ErrorKind::Invalid, message)
        })?;
        Ok(Self {
            config,
            root_certificates: None,
        })
    }
}

impl Server for Database {
    type Connection = Client;

    fn name(&self) -> String {
        let host = match self.config.get_hosts().first() {
            Some(Host::Tcp(name)) => name.clone(),
            #[cfg(unix)]
            Some(Host::Unix(folder)) => folder.display().to_string(),
            None => String::new(),
        };
        let port = self.config.get_ports().first().unwrap_or(&5432);
        let database = self.config.get_dbname().unwrap_or_default();
        format!("PostgreSQL at {host}:{port}/{database}")
    }

    async fn connect(&self) -> Result<Client, Error> {
        let roots = self.root_certificates.clone();
        let tls = unblock(move || tls(roots.as_deref())).await?;
        let connected = self.config.connect(tls).await;
        let (client, connection) = connected.map_err(|cause| refusal(&cause))?;
        // It ends with the client. Its failure shows in the client's next call.
        tokio::spawn(connection);
        let created = client.batch_execute(include_str!("table.sql")).await;
        created.map_err(|cause| Error::unavailable("cannot create dlq_events", &cause))?;
        Ok(client)
    }

    fn is_open(client: &Client) -> bool {
        !client.is_closed()
    }
}

fn refusal(cause: &tokio_postgres::Error) -> Error {
    let error = Error::unavailable("cannot connect", cause);
    if !error.to_string().contains("invalid peer certificate") {
        return error;
    }
    let advice = "trust its authority with `root_certificates`, or add sslmode=disable";
    Error::new(error.kind(), format_args!("{error} ({advice})"))
}

fn tls(pem: Option<&str>) -> Result<MakeRustlsConnect, Error> {
    let mut roots = rustls::RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    if let Some(pem) = pem {
        let given = CertificateDer::pem_slice_iter(pem.as_bytes()).flatten();
        if let (0, _) = roots.add_parsable_certificates(given) {
            let message = "`root_certificates` holds no certificate in PEM";
            return Err(Error::new(ErrorKind::Invalid, message));
        }
    }
    // Named, since rustls panics over its default when another crate turns on a second provider.
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let config = rustls::ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(|cause| Error::unavailable("cannot set up TLS", &cause))?
        .with_root_certificates(roots)
        .with_no_client_auth();
    Ok(MakeRustlsConnect::new(config))
}
