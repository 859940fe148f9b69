//! Extracts a service's name, port, status and tags from an operator's note.

use std::process::ExitCode;

use clap::Parser;
use repair_examples::records::Deployment;
use repair_examples::{OneDocument, show};

/// Extracts a service's name, port, status and tags from an operator's note, with the model that `REPAIR_MODEL` names.
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    document: OneDocument,
}

#[tokio::main]
async fn main() -> ExitCode {
    show::ending(Arguments::parse().document.extract::<Deployment>().await)
}
