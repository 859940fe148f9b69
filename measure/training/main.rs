//! What a trained gate passes of documents that it has not seen, and how much of that is wrong.
//!
//! `DATA` is a folder with the labels `sroie.jsonl`, `forms.jsonl` and `trades.jsonl`.

mod alone;
mod data;
mod real;
mod simulated;

const USAGE: &str = "usage: training DATA simulated | alone | PROVIDER/MODEL RECORDING";

#[tokio::main]
async fn main() -> data::Fallible<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [folder, mode] if mode == "simulated" => simulated::measure(folder).await,
        [folder, mode] if mode == "alone" => alone::measure(folder).await,
        [folder, model, recording] => real::measure(folder, model, recording).await,
        _ => Err(USAGE.into()),
    }
}
