//! Where requests go and with which secrets, and how long and large a response may be.

use std::cmp::Reverse;
use std::error::Error;
use std::net::IpAddr;
use std::sync::OnceLock;
use std::time::Duration;

use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::redirect::Policy;
use reqwest::{ClientBuilder, Response, Url};

use super::misconfigured;
use super::service::KeyHeader;
use crate::issue::excerpt;
use crate::provider::{Fault, ModelError};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REDIRECTS: usize = 5;
/// A shorter value is a placeholder, and hiding it would garble messages.
const SHORTEST_SECRET: usize = 6;

#[derive(Clone)]
pub(super) struct Transport {
    root: Url,
    headers: HeaderMap,
    key_header: Option<&'static str>,
    /// The longest first, or hiding one that is part of another would leave the rest to be read.
    secrets: Vec<String>,
    /// Built on the first call, when the address is settled.
    default_client: OnceLock<Result<reqwest::Client, ModelError>>,
    pub users_client: Option<reqwest::Client>,
    pub timeout: Duration,
    pub max_response_bytes: usize,
}

impl Transport {
    pub fn new(root: Url) -> Self {
        let json = HeaderValue::from_static("application/json");
        Self {
            root,
            headers: HeaderMap::from_iter([(CONTENT_TYPE, json)]),
            key_header: None,
            secrets: Vec::new(),
            default_client: OnceLock::new(),
            users_client: None,
            timeout: Duration::from_mins(10),
            max_response_bytes: 32 << 20,
        }
    }

    pub fn root(&self) -> &Url {
        &self.root
    }

    /// The root without its credentials and query.
    pub fn address(&self) -> String {
        self.root.origin().ascii_serialization() + self.root.path()
    }

    pub fn set_root(&mut self, root: Url) {
        self.guard(root.password().unwrap_or(root.username()));
        for (_, decoded) in root.query_pairs() {
            self.guard(&decoded);
        }
        for pair in root.query().unwrap_or_default().split('&') {
            self.guard(pair.split_once('=').unwrap_or_default().1);
        }
        self.root = root;
        self.default_client = OnceLock::new();
    }

    /// `what` names the key in an error.
    pub fn set_key(&mut self, what: &str, header: KeyHeader, key: &str) -> Result<(), ModelError> {
        let key = key.trim();
        if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            let problem = "is empty or has a character that no key has";
            return Err(misconfigured(format!("{what} {problem}")));
        }
        let (name, value) = match header {
            KeyHeader::Bearer => ("authorization", format!("Bearer {key}")),
            KeyHeader::Named(name) => (name, key.to_owned()),
        };
        if let Some(earlier) = self.key_header.replace(name) {
            self.headers.remove(earlier);
        }
        self.set_header(name, &value)
    }

    pub fn set_header(&mut self, name: &str, value: &str) -> Result<(), ModelError> {
        let name = HeaderName::try_from(name)
            .map_err(|_| misconfigured("a header's name has a character that is not allowed"))?;
        let mut header = HeaderValue::try_from(value)
            .map_err(|_| misconfigured(format!("the header `{name}` has a control character")))?;
        header.set_sensitive(true);
        if name != "anthropic-version" {
            let without_scheme = value.split_whitespace().next_back();
            self.guard(without_scheme.unwrap_or_default());
            self.guard(value.trim());
        }
        self.headers.insert(name, header);
        Ok(())
    }

    fn guard(&mut self, secret: &str) {
        if secret.len() >= SHORTEST_SECRET {
            self.secrets.push(secret.to_owned());
            self.secrets.sort_by_key(|secret| Reverse(secret.len()));
        }
    }

    /// Servers quote a key that they refuse.
    pub fn without_secrets(&self, text: &str) -> String {
        self.secrets.iter().fold(text.to_owned(), |text, secret| {
            text.replace(secret, "[hidden]")
        })
    }

    pub async fn post(
        &self,
        (segments, query): (Vec<String>, Option<&str>),
        body: String,
    ) -> Result<Response, ModelError> {
        let mut url = self.root.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        let query: Vec<_> = self.root.query().into_iter().chain(query).collect();
        if !query.is_empty() {
            url.set_query(Some(&query.join("&")));
        }
        let request = self.client()?.post(url).headers(self.headers.clone());
        let response = request.timeout(self.timeout).body(body).send().await;
        response.map_err(|error| self.explain(error))
    }

    /// Adds the next chunk of the response to `body`, or returns false at its end.
    pub async fn read_more(
        &self,
        response: &mut Response,
        body: &mut Vec<u8>,
    ) -> Result<bool, ModelError> {
        let chunk = response.chunk().await;
        let Some(chunk) = chunk.map_err(|error| self.explain(error))? else {
            return Ok(false);
        };
        let limit = self.max_response_bytes;
        if body.len() + chunk.len() > limit {
            let message = format!("the response is larger than the limit of {limit} bytes");
            return Err(ModelError::new(Fault::InvalidResponse, message));
        }
        body.extend_from_slice(&chunk);
        Ok(true)
    }

    fn client(&self) -> Result<&reqwest::Client, ModelError> {
        if let Some(client) = &self.users_client {
            return Ok(client);
        }
        let client = self.default_client.get_or_init(|| {
            let builder = reqwest::Client::builder()
                .user_agent(concat!("repair/", env!("CARGO_PKG_VERSION")))
                .connect_timeout(CONNECT_TIMEOUT);
            // A proxy could not reach this machine, and plain HTTP needs no certificates.
            build(match (is_loopback(&self.root), self.root.scheme()) {
                (true, "http") => builder.no_proxy().tls_certs_only([]),
                (true, _) => builder.no_proxy(),
                (false, _) => builder,
            })
        });
        client.as_ref().map_err(Clone::clone)
    }

    fn explain(&self, error: reqwest::Error) -> ModelError {
        let (address, error) = (self.address(), error.without_url());
        let cause = excerpt(&root_cause(&error));
        let (fault, message) = if error.is_connect() {
            let message = format!("could not connect to {address}: {cause}");
            (Fault::Unreachable, message)
        } else if error.is_timeout() {
            let message = format!("no whole answer from {address} in {:?}", self.timeout);
            (Fault::Timeout, message)
        } else if error.is_builder() {
            (Fault::Configuration, format!("{address}: {cause}"))
        } else {
            let message = format!("the connection to {address} broke: {cause}");
            (Fault::Interrupted, message)
        };
        ModelError::new(fault, self.without_secrets(&message))
    }
}

/// A client that follows a redirect only if it keeps the body and stays at the same origin.
fn build(builder: ClientBuilder) -> Result<reqwest::Client, ModelError> {
    let policy = Policy::custom(|redirect| {
        let earlier = redirect.previous();
        let is_same_origin = |url: &Url| url.origin() == redirect.url().origin();
        if matches!(redirect.status().as_u16(), 307 | 308)
            && earlier.len() <= MAX_REDIRECTS
            && earlier.iter().all(is_same_origin)
        {
            redirect.follow()
        } else {
            redirect.stop()
        }
    });
    let client = builder.redirect(policy).build();
    client.map_err(|error| misconfigured(format!("no HTTP client: {}", root_cause(&error))))
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost" || address.is_ok_and(|address| address.is_loopback())
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
