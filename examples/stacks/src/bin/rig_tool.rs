//! Gives a rig agent a tool that runs only on valid arguments.

use std::error::Error;

use repair_core::{Dialect, Extractable, ReadOptions, Tool};
use rig_agent::AgentBuilder;
use rig_core::message::ToolName;
use rig_core::providers::openai::OpenAIConfig;
use rig_core::tool::{DynamicTool, ToolExecutionError, ToolOutput};
use serde_json::{Value, json};

/// Pays money back for an order.
#[derive(Debug, Extractable)]
struct Refund {
    #[extract(regex = r"^[A-Z]-\d+$", grounded)]
    order: String,
    #[extract(range = 0.01..=500.0, grounded)]
    euros: f64,
}

const PROMPT: &str = "Please refund the 49.90 euros of order A-17.";

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let tool = Tool::<Refund>::new(Dialect::OpenAi)?;
    // With a source, a `grounded` argument must be one that the user gave.
    let options = ReadOptions::new().source(PROMPT);
    let refund = DynamicTool::new(
        ToolName::new(tool.name())?,
        tool.description().to_owned(),
        serde_json::to_value(tool.parameters())?,
        move |arguments: Value| {
            let read = tool.read_with(&arguments.to_string(), &options);
            Box::pin(async move {
                match read {
                    Ok(parsed) => Ok(ToolOutput::text(pay(&parsed.value))),
                    Err(invalid) => Err(ToolExecutionError::invalid_args(invalid.feedback())),
                }
            })
        },
    );

    let openai = OpenAIConfig::new("none").with_base_url(scripted_model()?);
    let agent = AgentBuilder::new(openai.client().chat("gpt-5.2"))
        .default_max_turns(4)
        .dynamic_tool(refund)
        .build();
    println!("answer: {}", agent.prompt(PROMPT).await?.output());
    Ok(())
}

fn pay(Refund { order, euros }: &Refund) -> String {
    format!("Paid {euros:.2} euros back for {order}.")
}

/// A model that first shortens the order's number and gives cents, and then quotes the amount.
fn scripted_model() -> std::io::Result<String> {
    let call = |id: &str, arguments: Value| {
        let function = json!({"name": "refund", "arguments": arguments.to_string()});
        let call = json!({"id": id, "type": "function", "function": function});
        json!({"role": "assistant", "content": null, "tool_calls": [call]})
    };
    repair_stacks::serve(vec![
        call("call_1", json!({"order": "17", "euros": 4990})),
        call("call_2", json!({"order": "A-17", "euros": "49.90"})),
        json!({"role": "assistant", "content": "Your refund is on its way."}),
    ])
}
