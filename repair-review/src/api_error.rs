//! A call that failed, as a status and a sentence for the reviewer.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use repair_core::review::Error;

pub(crate) struct ApiError(Error);

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let Self(error) = self;
        let status = match error {
            Error::NotFound => StatusCode::NOT_FOUND,
            Error::Decided(_) | Error::NothingToUndo | Error::HandedOver(_) => StatusCode::CONFLICT,
            Error::Invalid(_) => StatusCode::UNPROCESSABLE_ENTITY,
            Error::Request(_) => StatusCode::BAD_REQUEST,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        let sentence = match error {
            Error::NotFound => "This letter is no longer in the queue.".to_owned(),
            Error::NothingToUndo => "You have no decision to undo.".to_owned(),
            Error::HandedOver(_) => {
                "Too late: your last decision has gone to the program.".to_owned()
            }
            Error::Decided(_) => format!("Somebody was first: {error}."),
            _ => format!("That did not work: {error}."),
        };
        (status, sentence).into_response()
    }
}
