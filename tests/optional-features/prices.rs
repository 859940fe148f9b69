use repair_core::evaluate::Labelled;
use repair_core::provider::{BoxFuture, Model, ModelError};
use repair_core::{Extractable, Extractor, Reply, Request, Usage};
use serde_json::json;

#[derive(Debug, Extractable, serde::Serialize)]
struct Parcel {
    kg: u32,
}

struct Named(&'static str);

impl Model for Named {
    fn name(&self) -> &str {
        self.0
    }

    fn complete<'a>(&'a self, _: &'a Request) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async { Ok(Reply::new(r#"{"kg":40}"#).with_usage(Usage::new(100, 10))) })
    }
}

#[tokio::test]
async fn listed_prices_are_used_and_an_unknown_model_has_no_cost() {
    for (model, is_listed) in [
        ("openai/gpt-5", true),
        ("anthropic/claude-sonnet-4-5", true),
        ("gemini/gemini-2.5-flash", true),
        ("openrouter/openai/gpt-5", true),
        ("openai/no-such-model", false),
        ("ollama/gpt-5", false),
    ] {
        let labels = [Labelled::new("1", "40 kg", json!({"kg": 40}))];
        let report = Extractor::new(Named(model)).evaluate::<Parcel>(labels, 1);
        let cost = report.await.unwrap().cost();
        assert_eq!(
            cost.map(|cost| cost > 0.0 && cost < 0.001),
            is_listed.then_some(true),
            "{model}"
        );
    }
}
