//! Extracts a service's name, port, status and tags from an operator's note.

use std::process::ExitCode;

use clap::Parser;
use repair_examples::OneDocument;
use repair_examples::records::Deployment;

/// Extracts a service's name, port, status and tags from an operator's note, with the model that `REPAIR_MODEL` names.
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    document: OneDocument,
}

#[tokio::main]
async fn main() -> anyhow::Result<ExitCode> {
    Arguments::parse().document.extract::<Deployment>().await
}
