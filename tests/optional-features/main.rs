//! The stores on Kafka and SQS, with the command's URLs for them, and the list of prices.

#[path = "../behaviour/stores/services/checks.rs"]
mod checks;
mod kafka;
mod prices;
#[allow(dead_code, unfulfilled_lint_expectations, reason = "it is shared")]
#[path = "../behaviour/support/server.rs"]
mod server;
mod sqs;
#[allow(dead_code, reason = "it is shared")]
#[path = "../behaviour/stores/support.rs"]
mod support;

#[allow(dead_code, reason = "it is shared")]
#[path = "../../repair-cli/src/store"]
mod command {
    pub mod kafka;
    pub mod sqs;
    pub mod url;
}
