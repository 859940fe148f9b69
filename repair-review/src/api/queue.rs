//! What waits, and who has which letter open.

use axum::extract::{Query, State};
use axum::{Extension, Json};
use repair_core::review::{self, Claimant};
use repair_core::{Code, Status};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{ApiResult, App, AppState, Asker, Reviewer, SignedIn};
use crate::wire;

const MAX_LISTED_LETTERS: usize = 200;

#[derive(Deserialize)]
pub(super) struct QueueParams {
    status: Option<Status>,
    path: Option<String>,
    code: Option<Code>,
    search: Option<String>,
    after: Option<String>,
    skip: Option<usize>,
    limit: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct NextBody {
    #[serde(flatten)]
    asker: Asker,
    #[serde(flatten)]
    params: QueueParams,
}

#[derive(Deserialize)]
pub(super) struct ClaimBody {
    #[serde(flatten)]
    asker: Asker,
    id: String,
    #[serde(default)]
    take: bool,
}

impl QueueParams {
    fn query(self) -> review::Query {
        let limit = self.limit.unwrap_or(usize::MAX).min(MAX_LISTED_LETTERS);
        let query = review::Query::all()
            .skip(self.skip.unwrap_or(0))
            .limit(limit);
        let query = self.status.into_iter().fold(query, review::Query::status);
        let query = self.path.into_iter().fold(query, review::Query::path);
        let query = self.code.into_iter().fold(query, review::Query::code);
        let query = self
            .search
            .as_deref()
            .into_iter()
            .fold(query, review::Query::search);
        self.after.into_iter().fold(query, review::Query::after)
    }
}

impl<T> App<T> {
    async fn progress(&self, asker: &Claimant) -> ApiResult<Value> {
        let progress = self.review.progress(asker).await?;
        Ok(wire::progress(&progress, &self.upkeep.troubles()))
    }
}

pub(super) async fn session<T>(State(app): AppState<T>, signed_in: SignedIn) -> Json<Value> {
    let review = &app.review;
    Json(json!({
        "type": review.schema().name(),
        "schema": review.schema().json_schema().to_string(),
        "reviewer": signed_in.map(|Extension(Reviewer(name))| name),
        "labels": review.field_labels(),
        "claim_seconds": review.claim_term().as_secs_f64(),
        "undo_seconds": review.undo_term().as_secs_f64(),
    }))
}

pub(super) async fn list<T>(
    State(app): AppState<T>,
    signed_in: SignedIn,
    Query(asker): Query<Asker>,
    Query(params): Query<QueueParams>,
) -> ApiResult {
    let asker = asker.claimant(signed_in);
    let queue = app.review.queue(&params.query()).await?;
    let claims = app.review.claims().await?;
    let letters = queue.letters.iter();
    let letters = letters.map(|it| wire::summary(it, claims.on(&it.event_id), &asker));
    let letters: Vec<_> = letters.collect();
    let progress = app.progress(&asker).await?;
    Ok(Json(json!({
        "letters": letters,
        "matching": queue.matching,
        "counts": {"status": queue.statuses, "path": queue.paths, "code": queue.codes},
        "progress": progress,
    })))
}

pub(super) async fn progress<T>(
    State(app): AppState<T>,
    signed_in: SignedIn,
    Query(asker): Query<Asker>,
) -> ApiResult {
    app.progress(&asker.claimant(signed_in)).await.map(Json)
}

pub(super) async fn next<T>(
    State(app): AppState<T>,
    signed_in: SignedIn,
    Json(body): Json<NextBody>,
) -> ApiResult {
    let asker = body.asker.claimant(signed_in);
    let id = app.review.claim_next(&body.params.query(), &asker).await?;
    let progress = app.progress(&asker).await?;
    Ok(Json(json!({"id": id, "progress": progress})))
}

pub(super) async fn claim<T>(
    State(app): AppState<T>,
    signed_in: SignedIn,
    Json(body): Json<ClaimBody>,
) -> ApiResult {
    let (review, id, asker) = (&app.review, &body.id, body.asker.claimant(signed_in));
    let decision = review.decision_on(id).await?;
    if decision.is_none() {
        review.letter(id).await?;
    }
    if body.take {
        review.take_over(id, &asker).await?;
    }
    let holder = review.claim(id, &asker).await?;
    let revision = review.revision(id).await?;
    Ok(Json(json!({
        "claim": wire::claim(&holder, &asker),
        "revision": revision,
        "decision": decision.as_ref().map(wire::standing_decision),
    })))
}

pub(super) async fn release<T>(State(app): AppState<T>, Json(asker): Json<Asker>) -> ApiResult {
    app.review.release(&asker.claimant(None)).await?;
    Ok(Json(json!({})))
}
