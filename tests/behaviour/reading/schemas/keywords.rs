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
        [{"oneOf": [{}, {"type": "null"}]}, 1, null, "a type_mismatch"],
        [{"oneOf": [{"enum": ["a", "b"]}, {"enum": ["b", "c"]}]}, "a", "b", "a type_mismatch"],
        [{"$id": "inner", "$ref": "#/$defs/a~1b%20c", "$defs": {"a/b c": {"minimum": 9}}}, 9, 5, "a out_of_range"],
    ]);
    assert_admits_and_refuses(cases);
}

#[test]
fn pydantics_own_keywords_are_enforced() {
    let numbers = json!([{"type": "integer"}, {"type": "number"}]);
    let decimal = json!([{"type": "number"}, {"type": "string"}]);
    assert_admits_and_refuses(json!([
        [{"anyOf": numbers, "ge": 0}, 0, -0.5, "a out_of_range"],
        [{"type": "integer", "gt": 0}, 1, 0, "a out_of_range"],
        [{"type": "number", "le": 10}, 10, 10.5, "a out_of_range"],
        [{"type": "number", "lt": 10}, 9.5, 10, "a out_of_range"],
        [{"type": "integer", "multiple_of": 5}, 10, 11, "a out_of_range"],
        [{"anyOf": decimal, "ge": 0}, "1.50", "-1.50", "a out_of_range"],
        [{"anyOf": decimal, "decimal_places": 2}, 0.25, "0.125", "a out_of_range"],
        [{"anyOf": decimal, "max_digits": 5, "decimal_places": 2}, 999.99, 1000, "a out_of_range"],
        [{"anyOf": decimal, "max_digits": 3}, -0.125, 12.25, "a out_of_range"],
        [{"anyOf": decimal, "max_digits": 3}, 100, "1000", "a out_of_range"],
        [{"anyOf": [{"type": "number", "minimum": 0}, {"type": "string"}]}, "1.50", "-1.50", "a out_of_range"],
        [{"type": "string", "format": "decimal", "minimum": 0}, "0", "-1", "a out_of_range"],
        [{"type": "object", "maxLength": 1}, {"b": 1}, {"b": 1, "c": 2}, "a length"],
    ]));
}

#[test]
fn unevaluated_properties_sees_only_its_own_schema_and_those_it_brings_in() {
    let [b, c] = ["b", "c"].map(|key| json!({"properties": {key: true}}));
    let only_b = json!({"allOf": [b], "unevaluatedProperties": false});
    assert_admits_and_refuses(json!([
        [{"allOf": [b, c], "unevaluatedProperties": false}, {"b": 1, "c": 1}, {"zzz": 1}, "a.zzz unknown_field"],
        [{"allOf": [only_b, c]}, {"b": 1}, {"b": 1, "c": 1}, "a.c unknown_field"],
        [{"allOf": [only_b], "properties": {"c": true}}, {"b": 1}, {"b": 1, "c": 1}, "a.c unknown_field"],
        [{"allOf": [{"unevaluatedProperties": {"type": "integer"}}, c]}, {"c": 1}, {"c": []}, "a.c type_mismatch"],
        [{"allOf": [{"additionalProperties": {"type": "integer"}}], "unevaluatedProperties": false},
         {"c": 1}, {"c": []}, "a.c type_mismatch"],
    ]));
}

#[test]
fn patterns_mean_what_they_do_in_javascript() {
    let duration = r"^P(?:(\d+W)|(?!.*W)(?=\d|T\d)(\d+Y)?(\d+D)?(T(?=\d)(\d+H)?)?)$";
    let cases = [
        (r"^[\w-.]+$", "a-b.c", "a,b"),
        (r"^[.-\w]+$", "a-b.c", "a/b"),
        (r"^[[\]a]+$", "[a]", "b"),
        (r"^[a&&b~~]+$", "a&b~", "c"),
        (r"^[+--]+$", ",-", "."),
        (r"^a[^]b$", "a\nb", "ab"),
        (r"^{a}\<\cJ\uD83D\uDE00$", "{a}<\n😀", "a"),
        (r"^[A-Z]{2}(?!00|01|99)\d{2}$", "DE89", "DE99"),
        (r"^(?!a)b|c", "ac", "ab"),
        (r"^(?:(?!é(?=é)).)+$", "éaé", "aéé"),
        (duration, "P1DT2H", "P1DT"),
        (duration, "P2W", "P"),
        // pydantic passes on Rust's syntax.
        (r"^[[:alpha:]]+$", "abc", ":]"),
        (r"^[a-z&&[^aeiou]]+$", "xyz", "a"),
    ];
    let case = |(pattern, good, bad)| json!([{"pattern": pattern}, good, bad, "a regex_failed"]);
    assert_admits_and_refuses(cases.into_iter().map(case).collect());
}

#[test]
fn a_near_miss_of_a_keyword_is_refused_and_other_keys_are_annotations() {
    for (key, meant) in [
        ("x_extract", "x-extract"),
        ("X-Extract", "x-extract"),
        ("x-extarct", "x-extract"),
        ("propeties", "properties"),
        ("requried", "required"),
        ("max_length", "maxLength"),
        ("minimun", "minimum"),
        ("tpye", "type"),
        ("item", "items"),
        ("ref", "$ref"),
        ("one_of", "oneOf"),
        ("min", "minimum"),
        ("regex", "pattern"),
    ] {
        let error = refusal(&holding(&json!({"type": "string", key: 1})));
        assert_has(&error, &format!("#/properties/a/{key}: "));
        assert_has(&error, &format!("did you mean `{meant}`?"));
    }
    let annotations = "$comment $id $schema callable contentEncoding currency deprecated enumNames \
        example formula id label name note readOnly unit writeOnly x-nullable x-order x-range xml";
    for key in annotations.split(' ') {
        let schema = load(&holding(&json!({"type": "string", key: "#"})));
        assert!(faults(&schema, &json!({"a": "text"})).is_empty(), "{key}");
    }
    // These are names of properties, and no keywords.
    load(&json!({"properties": {"min": true, "item": true, "x_extract": true}}));
}

#[test]
fn an_example_that_breaks_its_rule_is_kept_from_the_model() {
    let field = json!({"format": "date", "examples": ["March 4, 2026", "2026-03-04"]});
    let prompt = load(&holding(&field)).prompt();
    assert_has(&prompt, "2026-03-04");
    assert!(!prompt.contains("March"), "{prompt}");
}

#[test]
fn a_discriminator_requires_its_tag_even_with_a_default() {
    let arm = |kind: &str| json!({"properties": {"kind": {"const": kind, "default": kind}, kind: {"type": "integer"}}});
    let union =
        json!({"oneOf": [arm("card"), arm("cash")], "discriminator": {"propertyName": "kind"}});
    assert_admits_and_refuses(json!([
        [union, {"kind": "cash", "cash": 1}, {"kind": "cheque"}, "a.kind enum_violation"],
        [union, {"kind": "card"}, {"card": 1}, "a.kind missing"],
        [union, {"kind": "card"}, {"kind": "cash", "cash": []}, "a.cash type_mismatch"],
    ]));
}

/// Each case is a field's schema, a value that it admits, one that it refuses, and that one's fault.
#[track_caller]
fn assert_admits_and_refuses(cases: Value) {
    for (field, good, bad, fault) in
        serde_json::from_value::<Vec<(Value, Value, Value, String)>>(cases).unwrap()
    {
        let stored = serde_json::to_string(&load(&holding(&field))).unwrap();
        let schema: Schema = stored.parse().unwrap();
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
        [{"pattern": "(a)\\1"}, "/pattern: the regex"],
        [{"format": "iri"}, "/format: this format cannot be enforced"],
        [{"const": [1]}, "/const: a list or an object"],
        [{"type": "string", "const": 1}, ": this is required, and no value"],
        [{"maximum": 1, "x-extract": "example = 2"}, ": the example breaks"],
        [{"type": "string", "required": true}, "/required: must be a list; name the property"],
        [{"type": "number", "maxLength": 5}, "/maxLength: this keyword has no effect"],
        [{"type": "string", "minimum": 0}, "/minimum: this cannot be enforced on a string"],
        [{"type": "string", "format": "date", "ge": "2026-01-01"}, "/ge: this cannot be enforced"],
        [{"format": "date", "formatMinimum": "2026-01-01"}, "/formatMinimum: this keyword cannot"],
        [{"properties": {"bb": true}, "propertyNames": {"maxLength": 1}}, ": `propertyNames` rules out"],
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
