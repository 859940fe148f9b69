//! Serves the review page on sample letters, with no model or key.

mod invoice;
mod letters;

use std::error::Error;
use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use repair_core::dead_letter::Jsonl;
use repair_core::review::{Delivery, Review, Verdict};
use repair_examples::show::{self, plain};
use repair_review::Page;
use serde_json::json;

use crate::invoice::Invoice;

/// Serves the review page on sample letters of ten statuses, and prints each decision that the
/// program receives as a line of JSON. Nothing is kept.
#[derive(Parser)]
struct Arguments {
    /// The port on loopback [default: a free one]
    #[arg(long)]
    port: Option<u16>,
    /// How long a decision can be undone, before the program receives it
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    undo: u64,
}

fn main() -> ExitCode {
    show::ending(run())
}

#[tokio::main]
async fn run() -> anyhow::Result<()> {
    let Arguments { port, undo } = Arguments::parse();
    let folder = tempfile::tempdir()?;
    let store = Jsonl::open(folder.path().join(repair_examples::DEAD_LETTERS))?;
    letters::write(&store).await?;

    let review = Review::<Invoice>::open(store, folder.path().join("review"))?;
    let page = Page::new(review.undo_window(Duration::from_secs(undo)), receive)?;
    eprintln!(
        "A decision is printed here after {undo} s, in which it can be undone. Ctrl-C ends this."
    );
    tokio::select! {
        served = page.serve((Ipv4Addr::LOCALHOST, port.unwrap_or(0))) => Ok(served?),
        interrupted = tokio::signal::ctrl_c() => Ok(interrupted?),
    }
}

/// A pipeline would commit the record to its database here.
async fn receive(delivery: Delivery<Invoice>) -> Result<(), Box<dyn Error + Send + Sync>> {
    let (verdict, record) = match delivery.verdict {
        Verdict::Approved(invoice) => ("approved", Some(invoice)),
        Verdict::Amended(invoice) => ("amended", Some(invoice)),
        Verdict::Rejected => ("rejected", None),
        Verdict::Withdrawn => ("withdrawn", None),
        other => return Err(format!("this program does not know {other:?}").into()),
    };
    let decision = delivery.decision;
    let waived: Vec<_> = decision.waivers.iter().map(|it| &it.reason).collect();
    let row = json!({
        "document": decision.document_id,
        "verdict": verdict,
        "who": decision.who,
        "why": decision.why,
        "waived": waived,
        "record": record,
    });
    Ok(writeln!(io::stdout(), "{}", plain(&row.to_string()))?)
}
