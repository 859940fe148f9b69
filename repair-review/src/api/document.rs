//! A letter's document, a page at a time, and its files.

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Query, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use repair_core::review::Error;
use serde::Deserialize;

use super::{ApiError, ApiResult, AppState};
use crate::view::{MediaFile, aside};
use crate::wire;

const DOWNLOAD: &str = "application/octet-stream";

#[derive(Deserialize)]
pub(super) struct PieceParams {
    id: String,
    /// Of the page, the file or the part.
    #[serde(default, alias = "page", alias = "part")]
    index: usize,
}

pub(super) async fn page<T>(
    State(app): AppState<T>,
    Query(params): Query<PieceParams>,
) -> ApiResult {
    let view = app.view(&params.id).await?;
    let page = aside(move || Some(wire::page(view.pages.get(params.index)?, &view)));
    let page = page.await.map_err(ApiError::Failed)?;
    Ok(Json(page.ok_or(Error::NotFound)?))
}

pub(super) async fn picture<T>(
    State(app): AppState<T>,
    Query(params): Query<PieceParams>,
) -> ApiResult<Response> {
    let view = app.view(&params.id).await?;
    view.pages.get(params.index).ok_or(Error::NotFound)?;
    let picture = app.views.picture(view, params.index).await;
    let cannot_draw = |cause| Error::Unreadable(format!("This page cannot be drawn: {cause}."));
    let (media_type, data) = picture.map_err(cannot_draw)?;
    // Drawing is slow, and a letter's document never changes.
    let headers = [
        (CONTENT_TYPE, media_type),
        (CACHE_CONTROL, "private, max-age=600"),
    ];
    Ok((headers, data).into_response())
}

pub(super) async fn file<T>(
    State(app): AppState<T>,
    Query(params): Query<PieceParams>,
) -> ApiResult<Response> {
    let view = app.view(&params.id).await?;
    let data = view
        .files
        .get(params.index)
        .and_then(|file| file.data.clone());
    let headers = [
        (CONTENT_TYPE, DOWNLOAD),
        (CONTENT_DISPOSITION, "attachment"),
    ];
    Ok((headers, Bytes::from_owner(data.ok_or(Error::NotFound)?)).into_response())
}

pub(super) async fn part<T>(
    State(app): AppState<T>,
    Query(params): Query<PieceParams>,
) -> ApiResult<Response> {
    let letter = app.review.letter(&params.id).await?;
    let file = letter
        .document
        .parts
        .get(params.index)
        .and_then(MediaFile::of);
    let MediaFile { media_type, data } = file.ok_or(Error::NotFound)?;
    let headers = [
        (CONTENT_TYPE, media_type.unwrap_or(DOWNLOAD)),
        (
            CONTENT_DISPOSITION,
            media_type.map_or("attachment", |_| "inline"),
        ),
    ];
    Ok((headers, Bytes::from_owner(data.clone())).into_response())
}
