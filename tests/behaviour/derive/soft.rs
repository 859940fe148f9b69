//! `warn` and `review`, and the context of a `validate` function.

use repair_core::{Context, Dialect, Extractable, Issue, ReadOptions, Schema};
use serde_json::json;

use crate::derive::{NONE, both, faults, issues, listed};

mod watched {
    use repair_core::Extractable;

    #[derive(Debug, Extractable)]
    #[extract(warn(range = ..=10))]
    pub struct Fee(f64);

    #[derive(Debug, Extractable)]
    #[extract(warn(check(total == sum(amounts))), review(check(all(amounts >= 0))))]
    pub struct Bill {
        #[extract(warn(each(range = ..=100), unique, grounded))]
        amounts: Vec<f64>,
        #[extract(positive, review(range = ..=1000), warn(check(fee < total)))]
        total: f64,
        fee: Option<Fee>,
        #[extract(when(total > 500, warn(length = 5..)))]
        note: String,
    }
}

mod plain {
    use repair_core::Extractable;

    #[derive(Debug, Extractable)]
    pub struct Fee(f64);

    #[derive(Debug, Extractable)]
    pub struct Bill {
        amounts: Vec<f64>,
        #[extract(positive)]
        total: f64,
        fee: Option<Fee>,
        note: String,
    }
}

#[test]
fn a_broken_warn_leaves_the_record_valid() {
    let options = ReadOptions::new().source("60 60 40");
    let warnings = |reply: serde_json::Value| {
        let reply = reply.to_string();
        let typed = watched::Bill::from_reply_with(&reply, &options)
            .unwrap()
            .warnings;
        let schema = Schema::of::<watched::Bill>();
        assert_eq!(schema.read(&reply, &options).unwrap().warnings, typed);
        listed(&typed)
    };
    assert_eq!(
        warnings(json!({"amounts": [60, 40], "total": 100, "fee": 1, "note": ""})),
        NONE
    );
    assert_eq!(
        warnings(json!({"amounts": [60, 60, 101], "total": 600, "fee": 700, "note": ""})),
        [
            "amounts.2 out_of_range",
            "amounts.2 ungrounded",
            "amounts not_unique",
            "fee out_of_range",
            "total cross_field",
            "fee cross_field",
            "note length"
        ]
    );
}

#[test]
fn a_broken_review_is_an_issue_that_the_model_is_not_told() {
    let bill =
        |note: serde_json::Value| json!({"amounts": [5001, -1], "total": 5000, "note": note});
    assert_eq!(
        both::<watched::Bill>(&bill("large".into())),
        ["total needs_review", "amounts.1 needs_review"]
    );
    let reply = bill(7.into()).to_string();
    assert_eq!(issues::<watched::Bill>(&reply).len(), 3);
    assert_eq!(
        issues::<watched::Bill>(&reply).feedback(),
        issues::<plain::Bill>(&reply).feedback()
    );
    let no_room = ReadOptions::new().max_issues(0);
    assert!(watched::Bill::from_reply_with(&bill("large".into()).to_string(), &no_room).is_err());
}

#[test]
fn no_schema_that_a_model_is_sent_has_them() {
    let [watched, plain] = [Schema::of::<watched::Bill>(), Schema::of::<plain::Bill>()];
    assert_eq!(watched.prompt(), plain.prompt());
    assert_eq!(watched.json_schema(), plain.json_schema());
    for dialect in [Dialect::OpenAi, Dialect::Anthropic, Dialect::Gemini] {
        let strict = |schema: &Schema| schema.strict(dialect).unwrap().json_schema().to_string();
        assert_eq!(strict(&watched), strict(&plain));
    }
    assert_ne!(watched.fingerprint(), plain.fingerprint());
}

struct Suppliers(Vec<&'static str>);

fn is_known(name: &str, context: &Context) -> Result<(), Issue> {
    let is_known = context.get::<Suppliers>()?.0.contains(&name);
    is_known
        .then_some(())
        .ok_or_else(|| Issue::custom("must be one of our suppliers"))
}

#[derive(Debug, Extractable)]
struct Delivery {
    #[extract(validate = is_known)]
    supplier: String,
    #[extract(warn(validate = is_known))]
    carrier: Option<String>,
}

#[test]
fn a_function_gets_the_callers_context() {
    let options = ReadOptions::new()
        .context(Suppliers(vec!["Elm"]))
        .context(Suppliers(vec!["Oak"]));
    let read = |reply| Delivery::from_reply_with(reply, &options);
    let parsed = read(r#"{"supplier": "Oak", "carrier": "Ash"}"#).unwrap();
    assert_eq!(listed(&parsed.warnings), ["carrier custom"]);
    assert_eq!(
        listed(&parsed.value.check_rules_with(&options).unwrap()),
        ["carrier custom"]
    );
    assert_eq!(
        listed(&read(r#"{"supplier": "Elm"}"#).unwrap_err()),
        ["supplier custom"]
    );
    assert_eq!(
        faults::<Delivery>(r#"{"supplier": "Oak"}"#),
        ["supplier needs_review"]
    );
}
