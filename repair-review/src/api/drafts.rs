//! A letter, and a person's work on its record.

use axum::Json;
use axum::extract::{Query, State};
use repair_core::Path;
use repair_core::review::{Claimant, Edit, Error, Selection, Work};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{ApiResult, App, AppState, Asker, SignedIn};
use crate::view::DocumentView;
use crate::wire;

#[derive(Deserialize)]
pub(super) struct LetterParams {
    #[serde(flatten)]
    asker: Asker,
    id: String,
}

#[derive(Deserialize)]
pub(super) struct EditBody {
    #[serde(flatten)]
    asker: Asker,
    id: String,
    base: u64,
    edits: Vec<Edit>,
}

#[derive(Deserialize)]
pub(super) struct ReadBody {
    id: String,
    path: Path,
    start: Option<usize>,
    end: Option<usize>,
    text: Option<String>,
}

impl<T> App<T> {
    async fn shown(&self, work: &Work, view: &DocumentView, asker: &Claimant) -> ApiResult<Value> {
        let claims = self.review.claims().await?;
        let claim = claims.on(&view.letter.event_id);
        Ok(wire::work(
            work,
            view,
            claim.map(|it| wire::claim(it, asker)).as_ref(),
        ))
    }
}

pub(super) async fn letter<T>(
    State(app): AppState<T>,
    signed_in: SignedIn,
    Query(params): Query<LetterParams>,
) -> ApiResult {
    let view = app.view(&params.id).await?;
    let work = app.review.work(&params.id).await?;
    let work = app
        .shown(&work, &view, &params.asker.claimant(signed_in))
        .await?;
    let summary = app.review.summary(&view.letter);
    Ok(Json(wire::letter(&summary, &view, &work)))
}

pub(super) async fn work<T>(
    State(app): AppState<T>,
    signed_in: SignedIn,
    Query(params): Query<LetterParams>,
) -> ApiResult {
    let view = app.view(&params.id).await?;
    let work = app.review.work(&params.id).await?;
    let asker = params.asker.claimant(signed_in);
    app.shown(&work, &view, &asker).await.map(Json)
}

pub(super) async fn edit<T>(
    State(app): AppState<T>,
    signed_in: SignedIn,
    Json(body): Json<EditBody>,
) -> ApiResult {
    let asker = body.asker.claimant(signed_in);
    let view = app.view(&body.id).await?;
    let work = app
        .review
        .edit(&body.id, &asker, body.base, &body.edits)
        .await;
    let work = app.explain(work).await?;
    app.shown(&work, &view, &asker).await.map(Json)
}

pub(super) async fn read<T>(State(app): AppState<T>, Json(body): Json<ReadBody>) -> ApiResult {
    let offsets = &app.view(&body.id).await?.offsets;
    let selection = match (body.text, body.start, body.end) {
        (Some(text), None, None) => Selection::Typed(text),
        (None, Some(start), Some(end)) => Selection::Span(offsets.byte(start)..offsets.byte(end)),
        _ => return Err(Error::Request("give a text, or a start and an end".to_owned()).into()),
    };
    let json = app.review.read(&body.id, body.path, selection).await?;
    Ok(Json(json!({"json": json})))
}
