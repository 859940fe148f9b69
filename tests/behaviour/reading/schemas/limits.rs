use repair_core::{Code, ReadOptions, Schema};
use serde_json::{Map, Value, json};

use super::{assert_has, load, refusal};

/// Definitions from `0` up, each made from a reference to the next. The last is a string.
fn chain(links: usize, link: impl Fn(Value) -> Value) -> Value {
    let to = |next: usize| json!({"$ref": format!("#/$defs/{next}")});
    let mut all: Map<_, _> = (0..links)
        .map(|it| (it.to_string(), link(to(it + 1))))
        .collect();
    all.insert(links.to_string(), json!({"type": "string"}));
    json!({"$defs": all, "$ref": "#/$defs/0"})
}

fn fields(count: usize, field: impl Fn(usize) -> Value) -> Value {
    json!({"properties": (0..count).map(|it| (format!("f{it}"), field(it))).collect::<Map<_, _>>()})
}

#[test]
fn a_schema_past_a_limit_is_refused() {
    let two = json!({"anyOf": [{"minLength": 1}, {"maxLength": 9}]});
    let check = |text: String| json!({"properties": {"a": {"type": "boolean"}}, "x-extract": text});
    for (schema, cause) in [
        (
            json!({"type": "string", "description": "a".repeat(1 << 20)}),
            "larger than 1 MiB",
        ),
        (
            chain(1000, |next| json!({"items": next})),
            "nests more than 48",
        ),
        (chain(1000, |next| next), "nests more than 48"),
        (
            chain(40, |next| json!({"properties": {"a": next, "b": next}})),
            "references written out",
        ),
        (json!({"allOf": vec![two; 40]}), "too large with its unions"),
        (
            json!({"anyOf": [{"$ref": "#"}, {"type": "string"}]}),
            "defined as itself",
        ),
        (fields(2001, |_| json!(true)), "more than 2000 fields"),
        (
            json!({"pattern": "a".repeat(5000)}),
            "longer than 4096 bytes",
        ),
        (
            json!({"pattern": "((a{100}){100}){100}"}),
            "too large once it is compiled",
        ),
        (
            fields(600, |it| json!({"pattern": it.to_string()})),
            "too many or too large",
        ),
        (
            check(format!("check({}a)", "!(".repeat(5000))),
            "at most 50 operators",
        ),
        (
            check(format!(
                "{}unique{}",
                "each(".repeat(5000),
                ")".repeat(5000)
            )),
            "nests too deeply",
        ),
    ] {
        assert_has(&refusal(&schema), cause);
    }
    let deep = Schema::from_json_schema(&r#"{"items":"#.repeat(100_000));
    assert_has(&deep.unwrap_err().to_string(), "at most 128 levels");
}

#[test]
fn a_schema_at_the_limits_is_written_and_stored() {
    for schema in [
        chain(45, |next| json!({"properties": {"a": next}})),
        fields(2000, |_| json!({"pattern": "^a+$"})),
    ] {
        let schema = load(&schema);
        let stored: Schema = serde_json::to_string(&schema).unwrap().parse().unwrap();
        assert_eq!(stored.prompt(), schema.prompt());
        assert_eq!(stored.json_schema(), schema.json_schema());
    }
}

#[test]
fn the_deepest_reply_fits_the_stack_whatever_the_schema() {
    let tree = json!({"anyOf": [{"type": "integer"}, {"properties": {"a": {"$ref": "#"}}}]});
    let layered = (0..9).fold(
        json!({"properties": {"a": {"$ref": "#"}}}),
        |inner, _| json!({"oneOf": [{"type": "integer"}, inner]}),
    );
    let nested = |depth| format!("{}1{}", r#"{"a":"#.repeat(depth), "}".repeat(depth));
    let read = |schema, depth| load(schema).read(&nested(depth), &ReadOptions::new());
    assert!(read(&tree, 40).is_ok());
    let arm = |kind| json!({"properties": {"k": {"const": kind}, "a": {"items": {"$ref": "#"}}}, "required": ["k"]});
    let tagged = format!("{}{}", r#"{"k":"a","a":["#.repeat(60), "]}".repeat(60));
    assert!(
        load(&json!({"oneOf": [arm("a"), arm("b")]}))
            .read(&tagged, &ReadOptions::new())
            .is_ok()
    );
    let map = json!({"properties": {"b": true}, "additionalProperties": {"$ref": "#"}});
    for schema in [&tree, &layered, &map] {
        let issues = read(schema, 127).unwrap_err();
        assert!(
            issues.iter().any(|it| it.code() == Code::TooLarge),
            "{issues}"
        );
    }
}

#[test]
fn a_default_that_holds_itself_ends() {
    let own = json!({"$ref": "#", "default": {}});
    let schema = load(&json!({"properties": {"a": own, "b": own}}));
    assert_eq!(
        schema.read("{}", &ReadOptions::new()).unwrap().value,
        json!({"a": {}, "b": {}})
    );
}
