//! Calls to a provider that ask no model anything, such as those on batches and files. They have the
//! client's address and key, and their errors are read and scrubbed like any other.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::time::Duration;

use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Body, Method, Response};

use super::relay::PlainResponse;
use super::secrets::Scrubber;
use super::{Client, misconfigured};
use crate::provider::wire::{Endpoint, ErrorResponse, unreadable};
use crate::provider::{Fault, ModelError};

/// An upload may take longer than the client's timeout, as long as it is this fast.
const MIN_BYTES_PER_SECOND: u64 = 50_000;

/// The segments of an address, after the API's root.
pub(crate) type ApiPath = Vec<String>;

pub(in crate::provider) struct ApiCall {
    method: Method,
    path: ApiPath,
    query: Vec<(&'static str, String)>,
    content_type: Option<String>,
    body: Option<Body>,
    extra_time: Duration,
}

/// A response of any length, a line at a time.
pub(in crate::provider) struct ResponseLines<'a> {
    client: Cow<'a, Client>,
    /// `None` once it has ended.
    response: Option<Response>,
    whole: VecDeque<Vec<u8>>,
    partial: Vec<u8>,
}

impl ApiCall {
    pub fn new(method: Method, path: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            method,
            path: path.into_iter().map(Into::into).collect(),
            query: Vec::new(),
            content_type: None,
            body: None,
            extra_time: Duration::ZERO,
        }
    }

    pub fn query(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.query.push((name, value.into()));
        self
    }

    pub fn json(mut self, body: String) -> Self {
        self.body = Some(body.into());
        self
    }

    pub fn upload(mut self, content_type: &str, body: Body, bytes: u64) -> Self {
        self.content_type = Some(content_type.to_owned());
        self.body = Some(body);
        self.extra_time = Duration::from_secs(bytes / MIN_BYTES_PER_SECOND);
        self
    }
}

impl Client {
    pub(in crate::provider) fn provider_name(&self) -> &'static str {
        self.service.name
    }

    /// The response, whatever its status.
    pub(in crate::provider) async fn api_response(
        &self,
        call: ApiCall,
    ) -> Result<PlainResponse, ModelError> {
        let timeout = self.transport.timeout.saturating_add(call.extra_time);
        let client = self.authorized().await?;
        let response = client.start(call, Some(timeout));
        let response = async { client.read_whole(response.await?).await };
        response.await.map_err(|error| client.scrubbed(error))
    }

    /// The body of a response that reports success.
    pub(in crate::provider) async fn api_text(&self, call: ApiCall) -> Result<String, ModelError> {
        let response = self.api_response(call).await?;
        match response.status {
            200..300 => Ok(response.body),
            _ => Err(self.error_in(&response)),
        }
    }

    /// Starts a download. The client's timeout holds for each piece of it, and not for the whole.
    pub(in crate::provider) async fn api_lines(
        &self,
        call: ApiCall,
    ) -> Result<ResponseLines<'_>, ModelError> {
        let client = self.authorized().await?;
        let started = client.in_time(async {
            let response = client.start(call, None).await?;
            if response.status().is_success() {
                return Ok(response);
            }
            Err(client.error_in(&client.read_whole(response).await?))
        });
        let response = Some(started.await?);
        Ok(ResponseLines {
            client,
            response,
            whole: VecDeque::new(),
            partial: Vec::new(),
        })
    }

    /// The error that a response reports.
    pub(crate) fn error_in(&self, response: &PlainResponse) -> ModelError {
        let failure = ErrorResponse::find(&response.body, response.status).unwrap_or_default();
        let message = failure.message.as_deref().unwrap_or(response.body.trim());
        let error = failure
            .to_error(message, response.retry_after)
            .with_status(response.status);
        let id = response.request_id.as_ref().or(failure.request_id.as_ref());
        self.scrubbed(match id {
            Some(id) => error.with_request_id(id),
            None => error,
        })
    }

    /// Makes a response fit to be stored.
    fn hide_secrets(&self, response: &mut PlainResponse) {
        let scrubber = Scrubber::without_request(&self.transport.secrets);
        let is_answer = (200..300).contains(&response.status);
        response.body = scrubber.body(&response.body, is_answer);
        response.request_id = response.request_id.take().map(|id| scrubber.message(&id));
    }

    async fn start(
        &self,
        call: ApiCall,
        timeout: Option<Duration>,
    ) -> Result<Response, ModelError> {
        let explain = |error| self.transport.explain(error);
        let endpoint = Endpoint {
            segments: call.path,
            query: None,
            is_unversioned: false,
        };
        let mut headers = HeaderMap::new();
        if let Some(content_type) = call.content_type {
            let value = HeaderValue::try_from(content_type).map_err(misconfigured)?;
            headers.insert(CONTENT_TYPE, value);
        }
        let request = self.transport.request(call.method, endpoint)?;
        let (http, request) = request.headers(headers).build_split();
        let mut request = request.map_err(explain)?;
        if !call.query.is_empty() {
            request.url_mut().query_pairs_mut().extend_pairs(call.query);
        }
        *request.body_mut() = call.body;
        *request.timeout_mut() = timeout;
        http.execute(request).await.map_err(explain)
    }

    async fn read_whole(&self, response: Response) -> Result<PlainResponse, ModelError> {
        let mut plain = PlainResponse::without_body(&response);
        let mut body = Vec::new();
        let mut incoming = self.transport.incoming(response);
        incoming.read_all(&mut body).await?;
        plain.body =
            String::from_utf8(body).map_err(|_| unreadable("the response is not UTF-8"))?;
        self.hide_secrets(&mut plain);
        Ok(plain)
    }

    async fn in_time<T>(
        &self,
        step: impl Future<Output = Result<T, ModelError>>,
    ) -> Result<T, ModelError> {
        let limit = self.transport.timeout;
        let result = tokio::time::timeout(limit, step).await.unwrap_or_else(|_| {
            let message = format!("{} fell silent for {limit:?}", self.transport.address());
            Err(ModelError::new(Fault::Timeout, message))
        });
        result.map_err(|error| self.scrubbed(error))
    }

    fn scrubbed(&self, error: ModelError) -> ModelError {
        Scrubber::without_request(&self.transport.secrets).error(error)
    }
}

impl ResponseLines<'_> {
    /// A line that is not UTF-8 comes as an empty one.
    pub async fn next(&mut self) -> Result<Option<String>, ModelError> {
        while self.whole.is_empty() {
            let Some(response) = &mut self.response else {
                return Ok(None);
            };
            let transport = &self.client.transport;
            let chunk = async { response.chunk().await.map_err(|it| transport.explain(it)) };
            match self.client.in_time(chunk).await? {
                Some(chunk) => self.take(&chunk)?,
                None => {
                    self.response = None;
                    self.take(b"\n")?;
                }
            }
        }
        let line = self.whole.pop_front();
        Ok(line.map(|line| String::from_utf8(line).unwrap_or_default()))
    }

    /// Makes a response that a line holds fit to be stored.
    pub fn hide_secrets(&self, response: &mut PlainResponse) {
        self.client.hide_secrets(response);
    }

    fn take(&mut self, bytes: &[u8]) -> Result<(), ModelError> {
        let limit = self.client.transport.max_response_bytes;
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.partial.extend_from_slice(piece);
            if self.partial.len() > limit {
                let message = format!("a result is larger than the limit of {limit} bytes");
                return Err(unreadable(message));
            }
            if piece.ends_with(b"\n") {
                self.whole.push_back(std::mem::take(&mut self.partial));
            }
        }
        Ok(())
    }
}
