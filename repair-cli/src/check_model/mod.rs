//! `repair check-model`.

mod checks;
mod finding;
mod sample;

use std::path::PathBuf;

use anyhow::Result;

use self::checks::Checker;
use self::finding::{Finding, Verdict};
use crate::setup::ClientOptions;
use crate::{Exit, files, output};

#[derive(clap::Args)]
pub struct CheckModelArgs {
    /// A JSON Schema of the record, or a schema that a Rust program has stored
    #[arg(short, long, value_name = "FILE")]
    schema: PathBuf,
    #[command(flatten)]
    client: ClientOptions,
}

impl CheckModelArgs {
    pub async fn run(self) -> Result<Exit> {
        let schema = files::schema(&self.schema)?;
        let mut checker = Checker::new(self.client.client()?, self.client.mode());

        let access = checker.access().await;
        for finding in &access {
            output::print(&finding.to_string())?;
        }
        if !access.iter().all(Finding::allows_a_run) {
            output::print("\nNothing else can be checked until the model answers.\n")?;
            return Ok(Exit::Failed);
        }

        // Each is shown as it comes, since a local model takes its time.
        let show = |finding: Finding| output::print(&finding.to_string()).map(|()| finding);
        let needed = [
            show(checker.mode().await)?,
            show(checker.schema(&schema).await)?,
            show(checker.repair().await)?,
        ];
        show(checker.log_probabilities().await)?;
        show(checker.images().await)?;

        let (summary, exit) = if needed.iter().all(Finding::allows_a_run) {
            (
                "Records can be extracted with these settings.",
                Exit::Success,
            )
        } else if needed.iter().any(|it| it.verdict == Verdict::Failed) {
            ("Change what failed, and check again.", Exit::Failed)
        } else {
            ("Not all could be checked.", Exit::Failed)
        };
        output::print(&format!("\n{summary}\n"))?;
        Ok(exit)
    }
}
