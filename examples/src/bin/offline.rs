//! Replays a recorded repair, with no model, key or network.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use repair_core::Extractor;
use repair_core::provider::Recording;
use repair_examples::records::Deployment;
use repair_examples::{input, show};

/// Replays what `deployment --record RECORDING FILE` recorded. Without arguments it replays a real
/// repair by SmolLM2-1.7B.
#[derive(Parser)]
struct Arguments {
    /// The document of the recording, or - for standard input
    #[arg(requires = "recording")]
    file: Option<PathBuf>,
    /// The recording
    #[arg(long, value_name = "FILE")]
    recording: Option<PathBuf>,
}

fn main() -> ExitCode {
    show::ending(run())
}

#[tokio::main]
async fn run() -> anyhow::Result<ExitCode> {
    let Arguments { file, recording } = Arguments::parse();
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("samples");
    let (file, recording) = match recording {
        Some(recording) => (file, recording),
        None => (
            Some(samples.join("deployment.txt")),
            samples.join("deployment.recording.jsonl"),
        ),
    };
    let document = input::document(file.as_deref())?;
    let extractor = Extractor::new(Recording::open(&recording)?)
        .on_attempt(|_, attempt| show::attempt(attempt));

    eprintln!(
        "This is a replay: the replies were recorded, and no model is called. They are validated afresh."
    );
    show::document(&document);
    show::outcome(&extractor.extract::<Deployment>(document).await?)
}
