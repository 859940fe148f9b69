use repair_core::{ReadOptions, Schema};
use serde_json::{Value, json};

use super::{assert_has, faults, load, refusal};

/// A record whose field `a` has this schema.
fn holding(field: &Value) -> Value {
    json!({"properties": {"a": field}, "required": ["a"], "$defs": {"a/b c": {"type": "integer", "maximum": 5}}})
}

#[test]
fn each_keyword_admits_one_value_and_refuses_another() {
    let cases = json!([
        [{"$ref": "#/$defs/a~1b%20c", "minimum": 2}, 2, 1, "a out_of_range"],
        [{"allOf": [{"$ref": "#/$defs/a~1b%20c"}, {"type": "number"}]}, 5, 6, "a out_of_range"],
        [{"type": "number", "minimum": 0, "exclusiveMinimum": true}, 0.5, 0, "a out_of_range"],
        [{"type": "integer", "nullable": true}, null, "x", "a type_mismatch"],
        [{"type": "integer", "maximum": 9_007_199_254_740_991_i64}, 1, 9_007_199_254_740_992_i64, "a out_of_range"],
        [{"type": "string", "format": "password", "x-other": 1, "readOnly": true}, "", 1, "a type_mismatch"],
        [{"format": "hostname"}, "a.example", "a..example", "a regex_failed"],
        [{"format": "partial-date-time"}, "2025-03-04T10:00:00", "2025-03-04T10:00:00Z", "a format"],
        [{"pattern": "^(?!\\.)(?=.*(\\d|\\)))[.a-z\\d]+$"}, "a1", ".a1", "a regex_failed"],
        [{"pattern": "^(?=.*\\d).+$"}, "a1", "a١", "a regex_failed"],
        [{"enum": ["a", "bb", null], "maxLength": 1}, null, "bb", "a enum_violation"],
        [{"oneOf": [{"const": "a"}, {"enum": ["b"]}]}, "b", "c", "a enum_violation"],
        [{"oneOf": [{"type": "integer"}, {"minimum": 2}]}, 1, 2, "a type_mismatch"],
        [{"const": true}, true, false, "a enum_violation"],
        [{"prefixItems": [{"type": "integer"}, true], "minItems": 1}, [1], [], "a length"],
        [{"type": "array", "items": false}, [], [1], "a length"],
        [{"patternProperties": {"^\\d$": {"type": "integer"}}}, {"1": 1}, {"x": 1}, "a.x regex_failed"],
        [{"type": "object", "maxProperties": 1}, {"b": 1}, {"b": 1, "c": 2}, "a length"],
        [{"properties": {"b": false, "c": true}}, {"c": 1}, {"b": 1}, "a.b type_mismatch"],
        [{"allOf": [{"properties": {"b": true}, "additionalProperties": false}, {"properties": {"c": true}}]},
         {"b": 1}, {"b": 1, "c": 1}, "a.c unknown_field"],
        [{"properties": {"b": true}, "anyOf": [{"required": ["b"]}, {"required": ["c"]}]}, {"c": 1}, {}, "a.b missing"],
        [{"anyOf": [{"type": "number"}, {"type": "string"}], "format": "decimal"}, "1.50", "x", "a type_mismatch"],
    ]);
    for (field, good, bad, fault) in
        serde_json::from_value::<Vec<(Value, Value, Value, String)>>(cases).unwrap()
    {
        let schema = load(&holding(&field));
        let read = schema.read(
            &json!({"a": good}).to_string(),
            &ReadOptions::new().strict(),
        );
        assert_eq!(read.map(|it| it.value), Ok(json!({"a": good})), "{field}");
        assert_eq!(faults(&schema, &json!({"a": bad})), [fault], "{field}");
    }
}

#[test]
fn what_cannot_be_enforced_or_met_is_refused_at_its_path() {
    let cases = json!([
        [{"not": {"const": 1}}, "/not: this keyword cannot be enforced"],
        [{"items": {"if": {}}}, "/items/if: this keyword cannot be enforced"],
        [{"dependentRequired": {}}, "/dependentRequired: this keyword"],
        [{"$ref": "https://example.com/a.json"}, "/$ref: must point into this schema"],
        [{"$ref": "#/$defs/none"}, "/$ref: must point"],
        [{"$ref": "#/properties/a"}, ": it is defined as itself"],
        [{"type": "text"}, "/type: must be one of"],
        [{"minimum": "1"}, "/minimum: must be a number"],
        [{"minimum": 2, "maximum": 1}, ": this range is empty"],
        [{"minLength": 2, "maxLength": 1}, "/maxLength: is less than"],
        [{"minLength": -1}, "/minLength: must be a whole number"],
        [{"multipleOf": 0}, "/multipleOf: the step"],
        [{"pattern": "a(?<!b)"}, "/pattern: the regex"],
        [{"pattern": "^(?!a)b|c"}, "/pattern: the regex"],
        [{"format": "iri"}, "/format: this format cannot be enforced"],
        [{"const": [1]}, "/const: a list or an object"],
        [{"type": "string", "const": 1}, ": this is required, and no value"],
        [{"maximum": 1, "examples": [2]}, ": the example breaks"],
        [{"prefixItems": [true], "items": {"type": "string"}}, ": a tuple with further"],
        [{"properties": {"b": true}, "minProperties": 1}, ": the number of keys"],
        [{"type": "string", "x-grounded": true}, "/x-grounded: write this as in"],
        [7, ": must be an object"],
    ]);
    for (field, cause) in serde_json::from_value::<Vec<(Value, String)>>(cases).unwrap() {
        assert_has(
            &refusal(&holding(&field)),
            &format!("#/properties/a{cause}"),
        );
    }
    for (text, cause) in [
        (r#"{"total": 12}"#, "no JSON Schema"),
        ("type: object", "cannot be read as JSON"),
        (
            r#"{"properties": {"a": true, "a": true}}"#,
            "#/properties/a: this key stands twice",
        ),
        (r#"{"properties": {"\u001b[2J": 1}}"#, "must be an object"),
    ] {
        let error = Schema::from_json_schema(text).unwrap_err().to_string();
        assert_has(&error, cause);
        assert!(!error.contains('\u{1b}'));
    }
}

#[test]
fn replies_are_mended_and_defaults_filled_in() {
    let schema = Schema::from_json_schema("\u{feff}{\"properties\": {\r\n
        \"unit_price\": {\"type\": \"number\"}, \"count\": {\"type\": \"integer\", \"default\": 1},
        \"day\": {\"format\": \"date\"}, \"state\": {\"enum\": [\"open\"]}, \"note\": {\"type\": \"string\"},
        \"unset\": {\"type\": \"integer\", \"minimum\": 1, \"default\": 0}}}").unwrap();
    let reply = r#"Sure: {"unitPrice": "$1,240.50", "day": "4 March 2025", "state": "Open", "note": null, "zzzz": 1,}"#;
    let value = json!({"unit_price": 1240.5, "count": 1, "day": "2025-03-04", "state": "open"});
    assert_eq!(
        schema.read(reply, &ReadOptions::new()).unwrap().value,
        value
    );
    assert_eq!(
        faults(&schema, &json!({"count": 1, "unit_prize": 2})),
        ["unit_prize unknown_field"]
    );
}

#[test]
fn a_required_null_is_absent_unless_it_is_allowed() {
    let schema = load(
        &json!({"properties": {"a": {"type": "string"}, "b": {"type": ["string", "null"]}}, "required": ["a", "b"]}),
    );
    assert_eq!(
        faults(&schema, &json!({"a": null, "b": null})),
        ["a absent"]
    );
    assert_eq!(faults(&schema, &json!({"a": ""})), ["b missing"]);
}

#[test]
fn a_union_with_a_tag_is_told_by_it() {
    let arm = |kind: &str| {
        json!({"properties": {"kind": {"const": kind}, "n": {"type": "integer"}},
        "required": ["kind", "n"], "x-extract": format!("check(n > 0, when = kind == {kind:?})")})
    };
    let schema = load(&json!({"oneOf": [arm("card"), arm("cash")]}));
    let issues = schema
        .read(r#"{"kind": "cheque", "n": 1}"#, &ReadOptions::new())
        .unwrap_err();
    assert_has(
        &issues.to_string(),
        r#"kind: [enum_violation] must be one of "card", "cash""#,
    );
    assert_eq!(
        faults(&schema, &json!({"kind": "Cash", "n": 0})),
        ["n cross_field"]
    );
    assert_eq!(schema.prompt().matches("kind:").count(), 2);
}

#[test]
fn the_description_of_a_field_wins_over_its_types() {
    let field = json!({"description": "The buyer.", "allOf": [{"$ref": "#/$defs/Party"}]});
    let party = json!({"description": "A party.", "properties": {"name": {"type": "string"}}});
    let prompt = load(&json!({"properties": {"to": field}, "$defs": {"Party": party}})).prompt();
    assert_has(&prompt, "to?: { // The buyer. A party.");
}
