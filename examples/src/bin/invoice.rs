//! Extracts an invoice's lines and totals. One that does not add up is escalated, and never bent.

use std::process::ExitCode;

use clap::Parser;
use repair_examples::records::Invoice;
use repair_examples::{OneDocument, show};

/// Extracts an invoice's lines and totals, with the model that `REPAIR_MODEL` names.
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    document: OneDocument,
}

#[tokio::main]
async fn main() -> ExitCode {
    show::ending(Arguments::parse().document.extract::<Invoice>().await)
}
