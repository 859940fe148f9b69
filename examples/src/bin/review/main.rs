//! Serves the review page on sample letters, with no model or key.

mod app;
mod invoice;
mod letters;
mod scan;

use std::error::Error;
use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use repair_core::dead_letter::Jsonl;
use repair_core::review::{Delivery, Review, Verdict};
use repair_examples::show::{self, plain};
use repair_review::Page;
use serde_json::json;

use crate::invoice::Invoice;

/// Serves the review page on sample letters, and prints each decision that the program receives as
/// a line of JSON. Open it in two browsers to be two clerks.
#[derive(Parser)]
struct Arguments {
    /// The port on loopback [default: a free one]
    #[arg(long)]
    port: Option<u16>,
    /// How long a decision can be undone, before the program receives it
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    undo: u64,
    /// Keep the letters, drafts and decisions here, and go on with those that are there
    /// [default: nothing is kept]
    #[arg(long)]
    folder: Option<PathBuf>,
    /// Mount the page under /admin/review in an app that has signed this person in
    #[arg(long, value_name = "NAME")]
    signed_in: Option<String>,
}

fn main() -> ExitCode {
    show::ending(run())
}

#[tokio::main]
async fn run() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    let scratch = tempfile::tempdir()?;
    let folder = arguments.folder.as_deref().unwrap_or(scratch.path());
    std::fs::create_dir_all(folder)?;
    let file = folder.join(repair_examples::DEAD_LETTERS);
    let is_new = !file.exists();
    let store = Jsonl::open(file)?;
    if is_new {
        letters::write(&store).await?;
    }

    let undo = arguments.undo;
    let review = Review::<Invoice>::open(store, folder.join("review"))?
        .undo_window(Duration::from_secs(undo))
        .train_after(5);
    let page = Page::new(review, receive)?;
    eprintln!(
        "A decision is printed here after {undo} s, in which it can be undone. Ctrl-C ends this."
    );
    let address = (Ipv4Addr::LOCALHOST, arguments.port.unwrap_or(0));
    let serving = async {
        match arguments.signed_in {
            Some(name) => app::serve(page, name, address.into()).await,
            None => page.serve(address).await,
        }
    };
    tokio::select! {
        served = serving => Ok(served?),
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
