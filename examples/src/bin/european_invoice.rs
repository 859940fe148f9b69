//! Extracts a European invoice, whose arithmetic, IBAN and VAT id are checked by declared rules alone.

use std::process::ExitCode;

use clap::Parser;
use repair_examples::european_invoice::EuropeanInvoice;
use repair_examples::{OneDocument, show};

/// Extracts a European invoice, with the model that `REPAIR_MODEL` names.
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    document: OneDocument,
}

#[tokio::main]
async fn main() -> ExitCode {
    let Arguments { document } = Arguments::parse();
    show::ending(document.extract::<EuropeanInvoice>().await)
}
