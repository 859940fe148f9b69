//! Runs the repair loop through async-openai, with the model held to the strict schema.

use std::error::Error;

use async_openai::Client;
use async_openai::config::OpenAIConfig;
use async_openai::types::chat::{
    ChatCompletionRequestAssistantMessage as Assistant,
    ChatCompletionRequestSystemMessage as System, ChatCompletionRequestUserMessage as User,
    CreateChatCompletionRequest, FinishReason, ResponseFormat, ResponseFormatJsonSchema,
};
use repair_core::{
    Dialect, Expects, Extractable, Outcome, Repair, Reply, Request, Step, Stop, Turn, Usage,
};
use serde_json::json;

/// A parcel on a delivery note.
#[derive(Debug, Extractable)]
struct Parcel {
    #[extract(regex = r"^PK-\d{4}$", grounded)]
    label: String,
    #[extract(positive, grounded)]
    kg: f64,
}

const NOTE: &str = "Delivered today: PK-2041 (12.5 kg) and PK-2042 (3 kg).";

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let config = OpenAIConfig::new().with_api_base(scripted_model()?);
    let client = Client::with_config(config.with_api_key("none"));

    let mut repair = Repair::<Vec<Parcel>>::new(NOTE);
    let outcome = loop {
        let reply = ask(&client, repair.request()).await?;
        match repair.reply(reply) {
            Step::Ask(next) => repair = next,
            Step::Done(outcome) => break outcome,
        }
    };
    match outcome {
        Outcome::Valid(done) => println!("valid: {:?}", done.value),
        Outcome::Escalated(case) | Outcome::Quarantined(case) => Err(case.to_string())?,
    }
    Ok(())
}

async fn ask(client: &Client<OpenAIConfig>, request: &Request) -> Result<Reply, Box<dyn Error>> {
    let mut call = CreateChatCompletionRequest {
        model: "gpt-5.2".to_owned(),
        messages: vec![System::from(&*request.system).into()],
        max_completion_tokens: Some(request.max_tokens),
        ..Default::default()
    };
    call.messages
        .extend(request.turns.iter().map(|turn| match turn {
            Turn::Assistant(_) => Assistant::from(&*turn.text()).into(),
            _ => User::from(&*turn.text()).into(),
        }));

    // A patch or a second reading is no whole record, so it must not be held to the schema.
    let strict = request.schema.strict(Dialect::OpenAi)?;
    if request.expects == Expects::Record {
        let json_schema = ResponseFormatJsonSchema {
            name: "record".to_owned(),
            description: None,
            schema: serde_json::to_value(strict.json_schema())?,
            strict: Some(true),
        };
        call.response_format = Some(ResponseFormat::JsonSchema { json_schema });
    }

    let response = client.chat().create(call).await?;
    let choice = response.choices.into_iter().next().ok_or("no answer")?;
    let stop = match (choice.message.refusal, choice.finish_reason) {
        (Some(reason), _) => Stop::Refused(reason),
        (_, Some(FinishReason::ContentFilter)) => Stop::Refused("content filter".to_owned()),
        (_, Some(FinishReason::Length)) => Stop::TokenCap,
        _ => Stop::Finished,
    };
    let usage = response.usage.unwrap_or_default();
    let usage = Usage::new(usage.prompt_tokens.into(), usage.completion_tokens.into());
    let text = choice.message.content.unwrap_or_default();
    Ok(Reply::new(strict.record(&text))
        .with_stop(stop)
        .with_usage(usage))
}

/// A model that first shortens a label and misreads a weight.
fn scripted_model() -> std::io::Result<String> {
    let say = |label: &str, kg: f64| {
        let parcels = json!([{"label": label, "kg": 12.5}, {"label": "PK-2042", "kg": kg}]);
        json!({"role": "assistant", "content": json!({"extracted": parcels}).to_string()})
    };
    repair_stacks::serve(vec![say("2041", 30.0), say("PK-2041", 3.0)])
}
