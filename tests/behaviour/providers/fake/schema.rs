//! What each constrained decoder refuses, or would bend a value to fit.

use serde_json::Value;

use super::{Verdict, items, only_keys, require};

const STRUCTURE: &str =
    "type properties required additionalProperties items enum anyOf description $ref $defs";

pub fn check(provider: &str, schema: &Value, is_tool: bool) -> Verdict {
    let is_any_root_fine = provider == "ollama" && !is_tool;
    require(
        is_any_root_fine || schema["type"] == "object",
        "the root must be an object",
    )?;
    let mut unions = 0;
    node(provider, schema, &mut unions)?;
    require(
        provider != "anthropic" || unions <= 16,
        "too many union-typed properties",
    )
}

fn node(provider: &str, schema: &Value, unions: &mut usize) -> Verdict {
    only_keys(schema, STRUCTURE)?;
    if schema.get("$ref").is_some() {
        require(
            matches!(provider, "openai" | "azure"),
            "recursion is not supported",
        )?;
        return only_keys(schema, "$ref");
    }
    require(
        schema.get("type").is_some() != schema.get("anyOf").is_some(),
        "a node needs a type or anyOf, and not both",
    )?;
    require(
        schema["type"] != "array" || schema["items"].is_object(),
        "an array needs items",
    )?;
    let members = |key: &str| schema[key].as_object().into_iter().flatten();
    if schema["type"] == "object" && !matches!(provider, "gemini" | "ollama") {
        require(
            schema["additionalProperties"] == false,
            "objects are closed",
        )?;
        let required = items(&schema["required"]);
        require(
            members("properties").all(|(name, _)| required.contains(&name.as_str().into())),
            "every property is required",
        )?;
    }
    for (_, property) in members("properties") {
        *unions += usize::from(property["type"].is_array() || property["anyOf"].is_array());
    }
    let inner = members("properties").chain(members("$defs"));
    let inner = inner.map(|(_, inner)| inner).chain(items(&schema["anyOf"]));
    let inner = inner.chain([&schema["items"], &schema["additionalProperties"]]);
    inner
        .filter(|inner| inner.is_object())
        .try_for_each(|inner| node(provider, inner, unions))
}
