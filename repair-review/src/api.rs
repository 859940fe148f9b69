//! The calls that the page makes.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Query, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use repair_core::review::{self, Draft, Error, Review};
use repair_core::{Code, Path, Status};
use serde::{Deserialize, Serialize};

use crate::api_error::ApiError;
use crate::upkeep::Upkeep;
use crate::wire;

const MAX_BODY_BYTES: usize = 16 << 20;
const MAX_PAGE_LETTERS: usize = 200;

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
}

type AppState<T> = State<Arc<App<T>>>;
type SignedIn = Option<Extension<Reviewer>>;
type ApiResult = Result<Response, ApiError>;

pub(crate) fn routes<T: 'static, S>(review: Review<T>, upkeep: Upkeep) -> Router<S> {
    Router::new()
        .route("/session", get(session))
        .route("/queue", get(queue))
        .route("/letter", get(letter))
        .route("/part", get(part))
        .route("/check", post(check))
        .route("/approve", post(approve))
        .route("/reject", post(reject))
        .route("/undo", post(undo))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .with_state(Arc::new(App { review, upkeep }))
}

async fn session<T>(State(app): AppState<T>, signed_in: SignedIn) -> Response {
    let schema = app.review.schema();
    json(wire::SessionJson {
        r#type: schema.name(),
        schema: schema.json_schema().to_string(),
        reviewer: name(signed_in),
    })
}

#[derive(Deserialize)]
struct QueueParams {
    status: Option<Status>,
    path: Option<String>,
    code: Option<Code>,
    after: Option<String>,
    skip: Option<usize>,
    limit: Option<usize>,
}

async fn queue<T>(State(app): AppState<T>, Query(filters): Query<QueueParams>) -> ApiResult {
    let limit = filters.limit.unwrap_or(usize::MAX).min(MAX_PAGE_LETTERS);
    let mut query = review::Query::all().limit(limit);
    if let Some(status) = filters.status {
        query = query.status(status);
    }
    if let Some(path) = filters.path {
        query = query.path(path);
    }
    if let Some(code) = filters.code {
        query = query.code(code);
    }
    if let Some(after) = filters.after {
        query = query.after(after);
    }
    if let Some(skip) = filters.skip {
        query = query.skip(skip);
    }
    let queue = app.review.queue(&query).await?;
    Ok(json(wire::QueueJson::of(&queue, app.upkeep.troubles())))
}

#[derive(Deserialize)]
struct LetterParams {
    id: String,
    #[serde(default)]
    part: usize,
}

async fn letter<T>(State(app): AppState<T>, Query(params): Query<LetterParams>) -> ApiResult {
    let item = app.review.item(&params.id).await?;
    let text = item.letter.document.text().unwrap_or_default();
    Ok(json(wire::LetterJson::of(&item, &text)))
}

async fn part<T>(State(app): AppState<T>, Query(params): Query<LetterParams>) -> ApiResult {
    let letter = app.review.letter(&params.id).await?;
    let file = letter.document.parts.get(params.part).and_then(wire::file);
    let wire::MediaFile { media_type, data } = file.ok_or(Error::NotFound)?;
    let disposition = media_type.map_or("attachment", |_| "inline");
    let media_type = media_type.unwrap_or("application/octet-stream");
    let headers = [
        (CONTENT_TYPE, media_type),
        (CONTENT_DISPOSITION, disposition),
    ];
    Ok((headers, data.to_vec()).into_response())
}

/// The body of every POST. A call reads the parts that it needs, and refuses those that are blank.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct PostBody {
    id: String,
    edits: Vec<ValueEdit>,
    /// The reason for each problem's name.
    waivers: BTreeMap<String, String>,
    who: String,
    why: String,
}

#[derive(Deserialize)]
struct ValueEdit {
    path: Path,
    json: String,
}

impl PostBody {
    fn draft(&self) -> Draft {
        let mut draft = Draft::new();
        for edit in &self.edits {
            draft = draft.set(&edit.path, &edit.json);
        }
        for (name, reason) in &self.waivers {
            draft = draft.waive(name, reason);
        }
        draft
    }

    fn who(&self, signed_in: SignedIn) -> String {
        name(signed_in).unwrap_or_else(|| self.who.clone())
    }
}

async fn check<T>(State(app): AppState<T>, Json(body): Json<PostBody>) -> ApiResult {
    let checked = app.review.check(&body.id, &body.draft()).await?;
    let letter = app.review.letter(&body.id).await?;
    let text = letter.document.text().unwrap_or_default();
    Ok(json(wire::CheckedJson::of(&checked, &text)))
}

async fn approve<T>(
    State(app): AppState<T>,
    signed_in: SignedIn,
    Json(body): Json<PostBody>,
) -> ApiResult {
    let draft = body.draft();
    let who = body.who(signed_in);
    let decision = app
        .review
        .approve(&body.id, &draft, &who, &body.why)
        .await?;
    Ok(json(wire::DecisionJson::of(&decision)))
}

async fn reject<T>(
    State(app): AppState<T>,
    signed_in: SignedIn,
    Json(body): Json<PostBody>,
) -> ApiResult {
    let who = body.who(signed_in);
    let decision = app.review.reject(&body.id, &who, &body.why).await?;
    Ok(json(wire::DecisionJson::of(&decision)))
}

async fn undo<T>(
    State(app): AppState<T>,
    signed_in: SignedIn,
    Json(body): Json<PostBody>,
) -> ApiResult {
    let decision = app.review.undo(&body.who(signed_in)).await?;
    Ok(json(wire::DecisionJson::of(&decision)))
}

fn name(signed_in: SignedIn) -> Option<String> {
    signed_in.map(|Extension(Reviewer(name))| name)
}

fn json(body: impl Serialize) -> Response {
    Json(body).into_response()
}
