//! The providers' batch APIs: many requests in one call, and their results within a day.
//!
//! Each method of [`BatchApi`] is one step, and is not repeated here. What to do after a failure
//! depends on what the journal says, which is the business of the rounds.

mod anthropic;
mod draft;
mod openai;
mod protocol;
mod upload;

use reqwest::Method;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use serde_json::value::RawValue;

pub(crate) use draft::DraftBatch;
pub use protocol::BatchCounts;
pub(crate) use protocol::{BatchRefusal, BatchResult, RemoteBatch};

use super::client::{ApiCall, ApiPath, PlainResponse, ResponseLines};
use super::wire::unreadable;
use super::{Client, Fault, Model, ModelError};
use protocol::BatchProtocol;

/// Both providers allow this many on a page of a list.
const PAGE_SIZE: u8 = 100;

/// The batch API of one model.
#[derive(Clone)]
pub(crate) struct BatchApi {
    client: Client,
    protocol: &'static BatchProtocol,
}

/// One page of the account's batches, the newest first.
pub(crate) struct BatchPage {
    pub batches: Vec<RemoteBatch>,
    pub has_more: bool,
}

/// Results as they are downloaded.
pub(crate) struct BatchResults<'a> {
    api: &'a BatchApi,
    lines: ResponseLines<'a>,
}

#[derive(Deserialize)]
struct ApiList<T> {
    data: Vec<T>,
    #[serde(default)]
    has_more: bool,
}

impl BatchApi {
    /// `None` if the model has none.
    pub fn of(model: &dyn Model) -> Option<Self> {
        let client = model.as_client()?.clone();
        let protocol = match client.provider_name() {
            "anthropic" => &anthropic::PROTOCOL,
            "openai" | "openai-responses" => &openai::PROTOCOL,
            _ => return None,
        };
        Some(Self { client, protocol })
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    /// Whether a batch is created from a file that is uploaded first.
    pub fn takes_files(&self) -> bool {
        self.protocol.takes_files
    }

    /// Refuses a request that no batch could hold.
    pub fn check_size(&self, body: &str) -> Result<(), ModelError> {
        let (bytes, limit) = (body.len() as u64, self.protocol.max_bytes);
        if bytes + draft::MAX_FRAMING_BYTES <= limit {
            return Ok(());
        }
        let message = format!("it has {bytes} bytes, and a batch may have {limit}");
        Err(ModelError::new(Fault::ContextOverflow, message))
    }

    /// Uploads the draft's file, and gives its id.
    pub async fn upload(&self, draft: &DraftBatch) -> Result<String, ModelError> {
        let call = ApiCall::new(Method::POST, ["files"]);
        let call = upload::as_form(call, draft, &file_name(draft.name()));
        Ok(self.json::<openai::StoredFile>(call).await?.id)
    }

    /// The files that were uploaded for the batch of this name, as far as the newest page shows.
    pub async fn uploads_of(&self, name: &str) -> Result<Vec<ApiPath>, ModelError> {
        let call = ApiCall::new(Method::GET, ["files"]).query("purpose", "batch");
        let files: ApiList<openai::StoredFile> = self.json(call).await?;
        let name = file_name(name);
        let ours = files.data.into_iter().filter(|file| file.filename == name);
        Ok(ours.map(|file| openai::file_path(&file.id)).collect())
    }

    /// Creates the batch from its uploaded `file`, or else from the draft itself. Gives its id.
    pub async fn create(
        &self,
        draft: &DraftBatch,
        file: Option<&str>,
    ) -> Result<String, ModelError> {
        #[derive(Deserialize)]
        struct CreatedBatch {
            id: String,
        }
        let call = ApiCall::new(Method::POST, self.protocol.path.iter().copied());
        let call = match file {
            Some(file) => call.json(openai::creation(file, draft.path()).to_string()),
            None => upload::as_json(call, draft, anthropic::ENVELOPE),
        };
        Ok(self.json::<CreatedBatch>(call).await?.id)
    }

    pub async fn get(&self, id: &str) -> Result<RemoteBatch, ModelError> {
        let call = ApiCall::new(Method::GET, self.path_of(id));
        self.read_batch(&self.json::<Box<RawValue>>(call).await?)
    }

    /// The page that follows the batch `after`, or the first.
    pub async fn list(&self, after: Option<&str>) -> Result<BatchPage, ModelError> {
        let call = ApiCall::new(Method::GET, self.protocol.path.iter().copied());
        let mut call = call.query("limit", PAGE_SIZE.to_string());
        if let Some(id) = after {
            call = call.query(self.protocol.page_cursor, id);
        }
        let page: ApiList<Box<RawValue>> = self.json(call).await?;
        let batches = page.data.iter().map(|batch| self.read_batch(batch));
        Ok(BatchPage {
            batches: batches.collect::<Result<_, _>>()?,
            has_more: page.has_more,
        })
    }

    pub async fn cancel(&self, id: &str) -> Result<(), ModelError> {
        let call = ApiCall::new(Method::POST, self.path_of(id).chain(["cancel"]));
        let call = call.json(json!({}).to_string());
        self.client.api_text(call).await.map(drop)
    }

    /// Starts to download one of a batch's [`results`](RemoteBatch::results).
    pub async fn results(&self, path: &ApiPath) -> Result<BatchResults<'_>, ModelError> {
        let lines = self.client.api_lines(ApiCall::new(Method::GET, path));
        Ok(BatchResults {
            api: self,
            lines: lines.await?,
        })
    }

    /// Deletes a file or a batch. One that is gone already is no error.
    pub async fn delete(&self, path: &ApiPath) -> Result<(), ModelError> {
        let deleted = self.client.api_text(ApiCall::new(Method::DELETE, path));
        match deleted.await {
            Err(error) if error.status() != Some(404) => Err(error),
            _ => Ok(()),
        }
    }

    /// Sends one request of a batch by itself, at the full price.
    pub async fn send_live(
        &self,
        path: &ApiPath,
        body: String,
    ) -> Result<PlainResponse, ModelError> {
        let call = ApiCall::new(Method::POST, path).json(body);
        self.client.api_response(call).await
    }

    /// Where an uploaded file is.
    pub fn file_path(id: &str) -> ApiPath {
        openai::file_path(id)
    }

    fn path_of<'a>(&self, id: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        let batches: &[&'a str] = self.protocol.path;
        batches.iter().copied().chain([id])
    }

    async fn json<T: DeserializeOwned>(&self, call: ApiCall) -> Result<T, ModelError> {
        let text = self.client.api_text(call).await?;
        serde_json::from_str(&text).map_err(|error| self.off_protocol(&error))
    }

    fn read_batch(&self, json: &RawValue) -> Result<RemoteBatch, ModelError> {
        (self.protocol.read_batch)(json.get()).map_err(|error| self.off_protocol(&error))
    }

    fn off_protocol(&self, error: &serde_json::Error) -> ModelError {
        let name = self.client.name();
        unreadable(format!(
            "the batch API of {name} does not follow the protocol: {error}"
        ))
    }
}

impl BatchResults<'_> {
    /// The next result, after the id of its request. A line that is no result is passed over, so
    /// its request is left without one.
    pub async fn next(&mut self) -> Result<Option<(String, BatchResult)>, ModelError> {
        while let Some(line) = self.lines.next().await? {
            if let Ok((id, mut result)) = (self.api.protocol.read_result)(&line) {
                if let BatchResult::Batched(response) = &mut result {
                    self.lines.hide_secrets(response);
                }
                return Ok(Some((id, result)));
            }
        }
        Ok(None)
    }
}

fn file_name(batch: &str) -> String {
    format!("repair-{batch}.jsonl")
}
