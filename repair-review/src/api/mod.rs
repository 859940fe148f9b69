//! The calls that the page makes, as `page/api.js` describes them.

mod decisions;
mod document;
mod drafts;
mod error;
mod queue;

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use repair_core::review::{Claimant, Error, Review};
use serde::Deserialize;
use serde_json::Value;

use self::error::ApiError;
use crate::upkeep::Upkeep;
use crate::view::{DocumentView, DocumentViews};

const MAX_BODY_BYTES: usize = 16 << 20;

/// The person whom your app has signed in.
///
/// If your middleware puts one in the request's extensions, decisions bear this name. Otherwise the
/// page asks for a name, and takes the reviewer's word for it.
#[derive(Clone, Debug)]
pub struct Reviewer(String);

impl Reviewer {
    /// A reviewer by a name that no other reviewer has.
    pub fn new(name: impl Into<String>) -> Self {
        Self(name.into())
    }
}

struct App<T> {
    review: Review<T>,
    upkeep: Upkeep,
    views: DocumentViews,
}

type AppState<T> = State<Arc<App<T>>>;
type SignedIn = Option<Extension<Reviewer>>;
type ApiResult<R = Json<Value>> = Result<R, ApiError>;

/// Who asks, and from which tab.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Asker {
    who: String,
    tab: String,
}

impl Asker {
    fn claimant(self, signed_in: SignedIn) -> Claimant {
        let name = signed_in.map(|Extension(Reviewer(name))| name);
        Claimant::new(name.unwrap_or(self.who), self.tab)
    }
}

pub(crate) fn routes<T: 'static, S>(
    review: Review<T>,
    upkeep: Upkeep,
    views: DocumentViews,
) -> Router<S> {
    Router::new()
        .route("/session", get(queue::session))
        .route("/queue", get(queue::list))
        .route("/progress", get(queue::progress))
        .route("/next", post(queue::next))
        .route("/claim", post(queue::claim))
        .route("/release", post(queue::release))
        .route("/letter", get(drafts::letter))
        .route("/work", get(drafts::work))
        .route("/edit", post(drafts::edit))
        .route("/read", post(drafts::read))
        .route("/page", get(document::page))
        .route("/picture", get(document::picture))
        .route("/file", get(document::file))
        .route("/part", get(document::part))
        .route("/decisions", get(decisions::list))
        .route("/approve", post(decisions::approve))
        .route("/reject", post(decisions::reject))
        .route("/undo", post(decisions::undo))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .with_state(Arc::new(App {
            review,
            upkeep,
            views,
        }))
}

impl<T> App<T> {
    /// The document of a letter. One that is gone because it was delivered fails with its decision.
    async fn view(&self, event_id: &str) -> ApiResult<Arc<DocumentView>> {
        match self.review.letter(event_id).await {
            Err(Error::NotFound) => {
                let decision = self.review.decision_on(event_id).await?;
                Err(decision.map_or(Error::NotFound.into(), Into::into))
            }
            letter => self.views.of(letter?).await.map_err(ApiError::Failed),
        }
    }

    /// Adds to a refusal for an earlier decision whether that can still be undone.
    async fn explain<R>(&self, result: Result<R, Error>) -> ApiResult<R> {
        let error = match result {
            Ok(done) => return Ok(done),
            Err(error) => error,
        };
        let standing = match &error {
            Error::Decided(first) => self.review.decision_on(&first.event_id).await?,
            _ => None,
        };
        Err(standing.map_or(error.into(), Into::into))
    }
}
