//! Making decisions, and taking them back.

use axum::Json;
use axum::extract::{Query, State};
use serde::Deserialize;

use super::{ApiResult, AppState, Asker, SignedIn};
use crate::wire;

const MAX_LISTED_DECISIONS: usize = 200;

#[derive(Deserialize)]
pub(super) struct ListParams {
    who: Option<String>,
    limit: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct ApproveBody {
    #[serde(flatten)]
    asker: Asker,
    id: String,
    revision: u64,
}

#[derive(Deserialize)]
pub(super) struct RejectBody {
    #[serde(flatten)]
    asker: Asker,
    id: String,
    #[serde(default)]
    why: String,
}

#[derive(Deserialize)]
pub(super) struct UndoBody {
    #[serde(flatten)]
    asker: Asker,
    decision: String,
}

pub(super) async fn list<T>(
    State(app): AppState<T>,
    signed_in: SignedIn,
    Query(params): Query<ListParams>,
) -> ApiResult {
    let asker = params.who.map(|who| Asker {
        who,
        ..Asker::default()
    });
    let who = asker.map(|asker| asker.claimant(signed_in).who);
    let limit = params.limit.unwrap_or(usize::MAX).min(MAX_LISTED_DECISIONS);
    let decisions = app.review.latest_decisions(who.as_deref(), limit).await?;
    Ok(Json(
        decisions.iter().map(wire::standing_decision).collect(),
    ))
}

pub(super) async fn approve<T>(
    State(app): AppState<T>,
    signed_in: SignedIn,
    Json(body): Json<ApproveBody>,
) -> ApiResult {
    let who = body.asker.claimant(signed_in).who;
    let decision = app.review.approve_work(&body.id, body.revision, &who).await;
    Ok(Json(wire::decision(&app.explain(decision).await?, true)))
}

pub(super) async fn reject<T>(
    State(app): AppState<T>,
    signed_in: SignedIn,
    Json(body): Json<RejectBody>,
) -> ApiResult {
    let who = body.asker.claimant(signed_in).who;
    let decision = app.review.reject(&body.id, &who, &body.why).await;
    Ok(Json(wire::decision(&app.explain(decision).await?, true)))
}

pub(super) async fn undo<T>(
    State(app): AppState<T>,
    signed_in: SignedIn,
    Json(body): Json<UndoBody>,
) -> ApiResult {
    let who = body.asker.claimant(signed_in).who;
    let decision = app.review.undo_decision(&body.decision, &who).await?;
    Ok(Json(wire::decision(&decision, false)))
}
