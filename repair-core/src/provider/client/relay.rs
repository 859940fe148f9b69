//! A call whose round trip is made elsewhere, as in a batch. The request is written, and the response
//! read, revised and scrubbed, by the same code as in a live call.

use std::sync::Arc;
use std::time::Duration;

use reqwest::Response;
use serde::{Deserialize, Serialize};

use super::Client;
use super::api::ApiPath;
use super::exchange::{REQUEST_ID_HEADERS, retry_after};
use crate::provider::wire::unreadable;
use crate::provider::{BoxFuture, ModelError};

/// Stands between a client and its server.
pub(crate) trait Relay: Send + Sync {
    /// The server's response to a POST of `body`.
    fn respond(
        &self,
        path: ApiPath,
        body: String,
    ) -> BoxFuture<'_, Result<PlainResponse, ModelError>>;
}

/// A whole HTTP response. The journal stores it.
#[derive(Serialize, Deserialize)]
pub(crate) struct PlainResponse {
    pub status: u16,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request_id: Option<String>,
    pub body: String,
    /// It is past by the time that a stored response is read.
    #[serde(skip)]
    pub retry_after: Option<Duration>,
}

impl Client {
    /// This client with its calls to the model going through `relay`.
    ///
    /// It knows nothing of what other calls have learned of the server. So it writes the same body for
    /// a request in any process, and reads the response as the answer to that body.
    pub(crate) fn through(&self, relay: Arc<dyn Relay>) -> Self {
        Self {
            relay: Some(relay),
            profile: Arc::default(),
            ..self.clone()
        }
    }
}

impl PlainResponse {
    pub fn new(status: u16, body: String) -> Self {
        Self {
            status,
            request_id: None,
            body,
            retry_after: None,
        }
    }

    pub(super) fn without_body(response: &Response) -> Self {
        let header = |name| response.headers().get(name)?.to_str().ok();
        let request_id = REQUEST_ID_HEADERS.into_iter().find_map(header);
        Self {
            request_id: request_id.map(str::to_owned),
            retry_after: retry_after(response),
            ..Self::new(response.status().as_u16(), String::new())
        }
    }

    pub(super) fn into_response(self) -> Result<Response, ModelError> {
        let mut response = http::Response::builder().status(self.status);
        let id = self.request_id.map(http::HeaderValue::try_from);
        if let Some(Ok(id)) = id {
            response = response.header(REQUEST_ID_HEADERS[0], id);
        }
        let response = response.body(self.body).map(Response::from);
        response.map_err(|error| unreadable(format!("the response is unreadable: {error}")))
    }
}
