//! Where requests go and with which secrets, and how long and large a response may be.

use std::error::Error;
use std::net::IpAddr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::redirect::Policy;
use reqwest::{ClientBuilder, Method, RequestBuilder, Response, Url};

use super::misconfigured;
use super::secrets::Secrets;
use crate::provider::wire::{Endpoint, KeyHeader};
use crate::provider::{Fault, ModelError};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REDIRECTS: usize = 5;

#[derive(Clone)]
pub(super) struct Transport {
    /// Absent for a provider with no usual address, until one is set.
    root: Option<Url>,
    headers: HeaderMap,
    key_header: Option<&'static str>,
    pub secrets: Secrets,
    /// Built on the first call, since its proxy and certificates depend on the address. Clones
    /// share it, and so its connections.
    default_client: Arc<OnceLock<Result<reqwest::Client, ModelError>>>,
    pub users_client: Option<reqwest::Client>,
    pub timeout: Duration,
    pub max_response_bytes: usize,
}

/// The body of a response, read within the limits.
pub(super) struct ResponseBody<'a> {
    transport: &'a Transport,
    pub response: Response,
    bytes_read: usize,
}

impl Transport {
    pub fn new(root: Option<Url>, headers: &[(&'static str, &'static str)]) -> Self {
        let headers = [("content-type", "application/json")].iter().chain(headers);
        let headers = headers.map(|(name, value)| {
            (
                HeaderName::from_static(name),
                HeaderValue::from_static(value),
            )
        });
        Self {
            root,
            headers: headers.collect(),
            key_header: None,
            secrets: Secrets::default(),
            default_client: Arc::default(),
            users_client: None,
            timeout: Duration::from_mins(10),
            max_response_bytes: 32 << 20,
        }
    }

    pub fn root(&self) -> Option<&Url> {
        self.root.as_ref()
    }

    /// The root without its credentials and query.
    pub fn address(&self) -> String {
        let address = |root: &Url| root.origin().ascii_serialization() + root.path();
        self.root().map(address).unwrap_or_default()
    }

    pub fn set_root(&mut self, root: Url) {
        self.secrets.add_url(&root);
        self.root = Some(root);
        self.default_client = Arc::default();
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
            self.secrets.add_header(name.as_str(), value);
        }
        self.headers.insert(name, header);
        Ok(())
    }

    /// A POST of the body, or a GET without one.
    pub async fn send(
        &self,
        endpoint: Endpoint,
        body: Option<String>,
        timeout: Duration,
    ) -> Result<Response, ModelError> {
        let request = match body {
            Some(body) => self.request(Method::POST, endpoint)?.body(body),
            None => self.request(Method::GET, endpoint)?,
        };
        let response = request.timeout(timeout).send().await;
        response.map_err(|error| self.explain(error))
    }

    /// A request with its address and headers, the key among them.
    pub fn request(
        &self,
        method: Method,
        endpoint: Endpoint,
    ) -> Result<RequestBuilder, ModelError> {
        let root = self.root();
        let root = root.ok_or_else(|| misconfigured("no address: set the client's base URL"))?;
        let mut url = root.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            if endpoint.is_unversioned && root.path().ends_with("/v1") {
                path.pop();
            }
            path.pop_if_empty().extend(endpoint.segments);
        }
        let query: Vec<_> = root.query().into_iter().chain(endpoint.query).collect();
        if !query.is_empty() {
            url.set_query(Some(&query.join("&")));
        }
        let request = self.client(root)?.request(method, url);
        Ok(request.headers(self.headers.clone()))
    }

    /// The body of a successful response, or `None` if the server lacks the endpoint.
    pub async fn fetch(
        &self,
        endpoint: Endpoint,
        body: Option<String>,
        timeout: Duration,
    ) -> Result<Option<String>, ModelError> {
        let response = self.send(endpoint, body, timeout).await?;
        match response.status().as_u16() {
            200..300 => {
                let mut body = Vec::new();
                self.incoming(response).read_all(&mut body).await?;
                Ok(String::from_utf8(body).ok())
            }
            status @ (429 | 502..=504) => Err(ModelError::new(Fault::Unavailable, status)),
            _ => Ok(None),
        }
    }

    pub fn incoming(&self, response: Response) -> ResponseBody<'_> {
        ResponseBody {
            transport: self,
            response,
            bytes_read: 0,
        }
    }

    fn client(&self, root: &Url) -> Result<&reqwest::Client, ModelError> {
        if let Some(client) = &self.users_client {
            return Ok(client);
        }
        let client = self.default_client.get_or_init(|| {
            let builder = reqwest::Client::builder()
                .user_agent(concat!("repair/", env!("CARGO_PKG_VERSION")))
                .connect_timeout(CONNECT_TIMEOUT);
            // A proxy could not reach this machine, and plain HTTP needs no certificates.
            build(match (is_loopback(root), root.scheme()) {
                (true, "http") => builder.no_proxy().tls_certs_only([]),
                (true, _) => builder.no_proxy(),
                (false, _) => builder,
            })
        });
        client.as_ref().map_err(Clone::clone)
    }

    pub fn explain(&self, error: reqwest::Error) -> ModelError {
        let address = self.address();
        let error = error.without_url();
        let cause = root_cause(&error);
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
        ModelError::new(fault, message)
    }
}

impl ResponseBody<'_> {
    pub async fn read_all(&mut self, body: &mut Vec<u8>) -> Result<(), ModelError> {
        while self.read_more(body, None).await? {}
        Ok(())
    }

    /// Adds the next chunk to `body`, or returns false at the response's end.
    pub async fn read_more(
        &mut self,
        body: &mut Vec<u8>,
        longest_silence: Option<Duration>,
    ) -> Result<bool, ModelError> {
        let transport = self.transport;
        let chunk = self.response.chunk();
        let chunk = match longest_silence {
            None => chunk.await,
            Some(limit) => tokio::time::timeout(limit, chunk).await.map_err(|_| {
                let message = format!("{} fell silent for {limit:?}", transport.address());
                ModelError::new(Fault::Timeout, message)
            })?,
        };
        let Some(chunk) = chunk.map_err(|error| transport.explain(error))? else {
            return Ok(false);
        };
        self.bytes_read = self.bytes_read.saturating_add(chunk.len());
        let limit = transport.max_response_bytes;
        if self.bytes_read > limit {
            let message = format!("the response is larger than the limit of {limit} bytes");
            return Err(ModelError::new(Fault::InvalidResponse, message));
        }
        body.extend_from_slice(&chunk);
        Ok(true)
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
