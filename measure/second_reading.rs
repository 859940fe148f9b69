//! Puts the disputes among the repair cases to a real model, and counts the sides that it takes.
//!
//! usage: `second_reading PROVIDER/MODEL [PART_OF_ID]`

use std::collections::BTreeMap;
use std::error::Error;

use repair_core::provider::{Client, Model};
use repair_core::{Expects, Extractable, Repair, Settings, Step};
use repair_tests::repairs::{Bill, Case, Expect, Plain, cases};

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let model = arguments.next().ok_or("name a model")?;
    let model = Client::from_env(&model)?.body_field("temperature", 0);
    let wanted = arguments.next().unwrap_or_default();

    let mut counts = BTreeMap::<_, u32>::new();
    for case in cases().iter().filter(|case| case.id.contains(&wanted)) {
        let ending = match &*case.type_name {
            "Bill" => disputed::<Bill>(case, &model).await?,
            "Plain" => disputed::<Plain>(case, &model).await?,
            _ => continue,
        };
        let kind = if case.expect == Expect::Valid {
            "honest"
        } else {
            "cooked"
        };
        *counts
            .entry((kind, ending.unwrap_or("no dispute")))
            .or_default() += 1;
    }
    for ((kind, ending), count) in counts {
        println!("{kind} repairs, {ending}: {count}");
    }
    Ok(())
}

/// How the case ends, if it comes to a second reading.
async fn disputed<T: Extractable>(
    case: &Case,
    model: &Client,
) -> Result<Option<&'static str>, Box<dyn Error>> {
    let mut repair = Repair::<T>::with_settings(&case.document, Settings::new().max_tokens(200));
    let outcome = loop {
        let request = repair.request();
        let reply = match (request.expects, request.attempt) {
            (Expects::SecondReading, _) => model.complete(request).await?,
            (_, 1) => case.first.to_string().into(),
            _ => case.repair.to_string().into(),
        };
        match repair.reply(reply) {
            Step::Ask(next) => repair = next,
            Step::Done(outcome) => break outcome,
        }
    };
    let ending = outcome.case().map_or("valid", |case| case.status.as_str());
    let reply = outcome
        .transcript()
        .second_readings()
        .iter()
        .find_map(|one| one.reply.as_ref());
    Ok(reply.map(|reply| {
        println!(
            "{}: {ending}, {} tokens, {:?}",
            case.id,
            reply.usage.total(),
            reply.text
        );
        ending
    }))
}
