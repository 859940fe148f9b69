//! Long lists and long documents.

mod accounting;
mod cases;
mod completeness;
mod items;
mod layouts;
mod properties;
mod record;
mod running;

use repair_core::provider::{Fault, ModelError, Retries};
use repair_core::{Extractable, Extractor, Listing};
use repair_tests::statement::Reader;

fn extractor(model: &Reader) -> Extractor {
    Extractor::new(model.clone()).retries(Retries::new(0))
}

async fn list<T: Extractable>(model: &Reader, text: &str) -> Listing<T> {
    extractor(model).extract_all(text).await.unwrap()
}

fn values<T: Clone>(listing: &Listing<T>) -> Vec<T> {
    listing.items.iter().map(|it| it.value.clone()).collect()
}

fn missed<'a, T>(listing: &Listing<T>, text: &'a str) -> Vec<&'a str> {
    let spans = listing.missed.iter().map(|it| it.span.clone());
    spans.map(|span| &text[span]).collect()
}

fn fault(fault: Fault) -> ModelError {
    ModelError::new(fault, "as scripted")
}
