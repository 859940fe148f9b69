//! A call that failed, as a status, a kind and a sentence for the reviewer.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use repair_core::review::{Error, StandingDecision};
use serde_json::json;

use crate::wire;

pub(super) enum ApiError {
    Review(Box<Error>),
    Decided(Box<StandingDecision>),
    /// The server's own work failed, for this cause.
    Failed(String),
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        Self::Review(Box::new(error))
    }
}

impl From<StandingDecision> for ApiError {
    fn from(decision: StandingDecision) -> Self {
        Self::Decided(Box::new(decision))
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let mut decision = None;
        let (status, kind, message) = match self {
            Self::Review(error) => describe(&error),
            Self::Failed(cause) => failure(StatusCode::INTERNAL_SERVER_ERROR, "failed", &cause),
            Self::Decided(standing) => {
                let first = &standing.decision;
                let verb = first.record.as_ref().map_or("rejected", |_| "approved");
                decision = Some(wire::decision(first, standing.can_be_undone));
                let message = format!("{} {verb} this letter already.", first.who);
                (StatusCode::CONFLICT, "decided", message)
            }
        };
        let body = json!({"kind": kind, "message": message, "decision": decision});
        (status, Json(body)).into_response()
    }
}

fn describe(error: &Error) -> (StatusCode, &'static str, String) {
    let (status, kind, message) = match error {
        Error::NotFound => (
            StatusCode::NOT_FOUND,
            "not_found",
            "This letter is no longer in the queue.",
        ),
        Error::NothingToUndo => (
            StatusCode::NOT_FOUND,
            "not_found",
            "You have no such decision to undo.",
        ),
        Error::HandedOver(_) => (
            StatusCode::CONFLICT,
            "handed_over",
            "Too late: this decision has gone to the program.",
        ),
        Error::Stale => (
            StatusCode::CONFLICT,
            "stale",
            "This record was just edited elsewhere. Look at it again.",
        ),
        Error::Invalid(_) => (
            StatusCode::UNPROCESSABLE_ENTITY,
            "invalid",
            "The record still has issues. Correct or waive them.",
        ),
        Error::Unreadable(why) => (StatusCode::UNPROCESSABLE_ENTITY, "unreadable", why.as_str()),
        Error::Decided(_) => return failure(StatusCode::CONFLICT, "stale", error),
        Error::Request(_) => return failure(StatusCode::BAD_REQUEST, "request", error),
        _ => return failure(StatusCode::INTERNAL_SERVER_ERROR, "failed", error),
    };
    (status, kind, message.to_owned())
}

fn failure(
    status: StatusCode,
    kind: &'static str,
    cause: &dyn std::fmt::Display,
) -> (StatusCode, &'static str, String) {
    (status, kind, format!("That did not work: {cause}."))
}
