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

use crate::refusal::Refusal;
use crate::upkeep::Upkeep;
use crate::wire;

const LARGEST_BODY: usize = 16 << 20;
const LONGEST_PAGE: usize = 200;

/// The person whom your app has signed in.
///
/// If your middleware puts one in the request's extensions, decisions bear this name. Otherwise the
/// page asks for a name, and takes the reviewer's word for it.
#[derive(Clone, Debug)]
pub struct Reviewer(String);

impl Reviewer {
    /// The reviewer of this name, which tells them from all others.
    pub fn new(name: impl Into<String>) -> Self {
        Self(name.into())
    }
}

struct App<T> {
    review: Review<T>,
    upkeep: Upkeep,
}

type Shared<T> = State<Arc<App<T>>>;
type SignedIn = Option<Extension<Reviewer>>;
type Answer = Result<Response, Refusal>;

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
        .layer(DefaultBodyLimit::max(LARGEST_BODY))
        .with_state(Arc::new(App { review, upkeep }))
}

async fn session<T>(State(app): Shared<T>, signed_in: SignedIn) -> Response {
    let schema = app.review.schema();
    json(wire::Session {
        r#type: schema.name(),
        schema: schema.json_schema().to_string(),
        reviewer: name(signed_in),
    })
}

#[derive(Deserialize)]
struct Filters {
    status: Option<Status>,
    path: Option<String>,
    code: Option<Code>,
    after: Option<String>,
    skip: Option<usize>,
    limit: Option<usize>,
}

async fn queue<T>(State(app): Shared<T>, Query(filters): Query<Filters>) -> Answer {
    let limit = filters.limit.unwrap_or(usize::MAX).min(LONGEST_PAGE);
    let query = review::Query::all().limit(limit);
    let query = filters
        .status
        .into_iter()
        .fold(query, review::Query::status);
    let query = filters.path.into_iter().fold(query, review::Query::path);
    let query = filters.code.into_iter().fold(query, review::Query::code);
    let query = filters.after.into_iter().fold(query, review::Query::after);
    let query = filters.skip.into_iter().fold(query, review::Query::skip);
    let queue = app.review.queue(&query).await?;
    Ok(json(wire::Queue::of(&queue, app.upkeep.troubles())))
}

#[derive(Deserialize)]
struct Place {
    id: String,
    #[serde(default)]
    part: usize,
}

async fn letter<T>(State(app): Shared<T>, Query(place): Query<Place>) -> Answer {
    let item = app.review.item(&place.id).await?;
    let text = item.letter.document.text().unwrap_or_default();
    Ok(json(wire::Letter::of(&item, &text)))
}

async fn part<T>(State(app): Shared<T>, Query(place): Query<Place>) -> Answer {
    let letter = app.review.letter(&place.id).await?;
    let file = letter.document.parts.get(place.part).and_then(wire::file);
    let (media_type, data) = file.ok_or(Error::NotFound)?;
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
struct Work {
    id: String,
    edits: Vec<Edit>,
    /// The reason for each problem's name.
    waivers: BTreeMap<String, String>,
    who: String,
    why: String,
}

#[derive(Deserialize)]
struct Edit {
    path: Path,
    json: String,
}

impl Work {
    fn draft(&self) -> Draft {
        let edited =
            (self.edits.iter()).fold(Draft::new(), |it, edit| it.set(&edit.path, &edit.json));
        (self.waivers.iter()).fold(edited, |it, (name, reason)| it.waive(name, reason))
    }

    fn who(&self, signed_in: SignedIn) -> String {
        name(signed_in).unwrap_or_else(|| self.who.clone())
    }
}

async fn check<T>(State(app): Shared<T>, Json(work): Json<Work>) -> Answer {
    let checked = app.review.check(&work.id, &work.draft()).await?;
    let letter = app.review.letter(&work.id).await?;
    let text = letter.document.text().unwrap_or_default();
    Ok(json(wire::Checked::of(&checked, &text)))
}

async fn approve<T>(State(app): Shared<T>, signed_in: SignedIn, Json(work): Json<Work>) -> Answer {
    let (draft, who) = (work.draft(), work.who(signed_in));
    let decision = app
        .review
        .approve(&work.id, &draft, &who, &work.why)
        .await?;
    Ok(json(wire::Decision::of(&decision)))
}

async fn reject<T>(State(app): Shared<T>, signed_in: SignedIn, Json(work): Json<Work>) -> Answer {
    let who = work.who(signed_in);
    let decision = app.review.reject(&work.id, &who, &work.why).await?;
    Ok(json(wire::Decision::of(&decision)))
}

async fn undo<T>(State(app): Shared<T>, signed_in: SignedIn, Json(work): Json<Work>) -> Answer {
    let decision = app.review.undo(&work.who(signed_in)).await?;
    Ok(json(wire::Decision::of(&decision)))
}

fn name(signed_in: SignedIn) -> Option<String> {
    signed_in.map(|Extension(Reviewer(name))| name)
}

fn json(body: impl Serialize) -> Response {
    Json(body).into_response()
}
