//! The command `repair`.

mod check_model;
mod documents;
mod escape;
mod evaluate;
mod extract;
mod files;
mod grading;
mod output;
mod replay;
mod review;
mod rows;
mod setup;
mod signals;
mod store;
mod terminal;
mod train;
mod worker;

use std::process::ExitCode;

use clap::Parser;

use crate::output::Closed;

const EXIT_CODES: &str = "\
Exit codes:
    0  All went well
    1  An error: the command, or some document, could not be done
    2  Wrong usage
    3  A record needs a person, a list is incomplete, or an evaluation got worse
    4  A record was quarantined
  130  Interrupted
  141  The reader of the output has gone";

/// Records you can trust out of language models, from a JSON Schema.
#[derive(Parser)]
#[command(name = "repair", version, after_help = EXIT_CODES)]
enum Command {
    /// Turn documents into records, as JSON Lines, CSV or XLSX
    #[command(after_help = EXIT_CODES)]
    Extract(extract::ExtractArgs),
    /// Score a model on labelled documents, and calibrate a gate
    #[command(after_help = EXIT_CODES)]
    Evaluate(evaluate::EvaluateArgs),
    /// Learn from labelled documents where values stand, for a gate that holds an error rate
    #[command(after_help = EXIT_CODES)]
    Train(train::TrainArgs),
    /// Serve a page on which people decide dead letters, and write what they decide
    #[command(after_help = EXIT_CODES)]
    Review(review::ReviewArgs),
    /// Try dead letters again, and write the records that are now valid
    #[command(after_help = EXIT_CODES)]
    Replay(replay::ReplayArgs),
    /// Put documents on a queue, for workers
    #[command(after_help = EXIT_CODES)]
    Enqueue(worker::EnqueueArgs),
    /// Take documents from a queue, and write their records and letters to a database
    #[command(after_help = EXIT_CODES)]
    Worker(worker::WorkerArgs),
    /// Try a model with a few small calls, and say what works and what to change
    CheckModel(check_model::CheckModelArgs),
}

#[derive(Clone, Copy)]
enum Exit {
    Success = 0,
    Failed = 1,
    Usage = 2,
    NeedsPerson = 3,
    Quarantined = 4,
    Interrupted = 130,
    BrokenPipe = 141,
}

#[tokio::main]
async fn main() -> ExitCode {
    let ended = match Command::try_parse() {
        Ok(Command::Extract(arguments)) => arguments.run().await,
        Ok(Command::Evaluate(arguments)) => arguments.run().await,
        Ok(Command::Train(arguments)) => arguments.run().await,
        Ok(Command::Review(arguments)) => arguments.run().await,
        Ok(Command::Replay(arguments)) => arguments.run().await,
        Ok(Command::Enqueue(arguments)) => arguments.run().await,
        Ok(Command::Worker(arguments)) => arguments.run().await,
        Ok(Command::CheckModel(arguments)) => arguments.run().await,
        // A usage error may quote a file's name, so it is escaped.
        Err(usage) if usage.use_stderr() => {
            terminal::paragraph(usage.to_string().trim_end());
            Ok(Exit::Usage)
        }
        Err(help) => help.exit(),
    };
    let exit = ended.unwrap_or_else(|error| {
        if error.is::<Closed>() {
            return Exit::BrokenPipe;
        }
        terminal::paragraph(&format!("error: {error:#}"));
        Exit::Failed
    });
    ExitCode::from(exit as u8)
}
