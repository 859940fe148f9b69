//! Random JSON, and random ways to write it.

use fastrand::Rng;
use serde_json::{Map, Value};

const PIECES: [&str; 28] = [
    "a", "key", "é", "😀", " ", "\n", "\t", "\0", "\"", "'", "“", "”", "\\", "\\n", "/", "//",
    "/*", "# ", ",", ":", "{", "}", "[", "]", "```", "<think>", "</think>", "None",
];

/// A list or object, with strings full of what the reader gives meaning to.
pub fn container(rng: &mut Rng, depth: usize) -> Value {
    let len = rng.usize(..5);
    if rng.bool() {
        (0..len).map(|_| any(rng, depth)).collect()
    } else {
        let members = (0..len).map(|_| (text(rng), any(rng, depth)));
        members.collect::<Map<_, _>>().into()
    }
}

pub fn any(rng: &mut Rng, depth: usize) -> Value {
    match rng.u8(..8) {
        0 => rng
            .choice([Value::Null, true.into(), false.into()])
            .unwrap(),
        1 => (rng.i64(..) >> rng.u8(..64)).into(),
        2 => (f64::from(rng.i32(..)) / 64.0).into(),
        3..6 if depth > 0 => container(rng, depth - 1),
        _ => text(rng).into(),
    }
}

fn text(rng: &mut Rng) -> String {
    (0..rng.usize(..5))
        .map(|_| rng.choice(PIECES).unwrap())
        .collect()
}

/// `value` with flaws of every mendable kind.
pub fn flawed(rng: &mut Rng, value: &Value) -> String {
    let (opener, entries, closer): (_, Vec<_>, _) = match value {
        Value::Null if rng.bool() => return "None".to_owned(),
        Value::Bool(true) if rng.bool() => return "True".to_owned(),
        Value::Bool(false) if rng.bool() => return "False".to_owned(),
        Value::String(text) => return flawed_string(rng, text),
        Value::Array(items) => (
            '[',
            items.iter().map(|item| flawed(rng, item)).collect(),
            ']',
        ),
        Value::Object(members) => {
            let member = |(key, value): (&String, _)| {
                let is_word = !key.is_empty() && key.chars().all(char::is_alphabetic);
                let key = if is_word {
                    key.clone()
                } else {
                    flawed_string(rng, key)
                };
                format!("{key}{}:{}{}", gap(rng), gap(rng), flawed(rng, value))
            };
            ('{', members.iter().map(member).collect(), '}')
        }
        _ => return value.to_string(),
    };
    let comma = if !entries.is_empty() && rng.bool() {
        ","
    } else {
        ""
    };
    let entries = entries.join(&format!("{},{}", gap(rng), gap(rng)));
    format!("{opener}{}{entries}{comma}{}{closer}", gap(rng), gap(rng))
}

fn gap(rng: &mut Rng) -> &'static str {
    let gaps = [
        "",
        "",
        "",
        " ",
        "\r\n",
        "\u{a0}",
        " // a \"]\n",
        " # b }\n",
        " /* c, */",
    ];
    rng.choice(gaps).unwrap()
}

fn flawed_string(rng: &mut Rng, text: &str) -> String {
    let json = Value::from(text).to_string();
    let inside = &json[1..json.len() - 1];
    match rng.u8(..4) {
        0 => format!("'{}'", inside.replace('\'', "\\'")),
        1 if !text.contains(['“', '”']) => format!("“{inside}”"),
        2 => format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
        _ => json,
    }
}

/// Text to put before and after an answer.
pub fn surroundings(rng: &mut Rng) -> (&'static str, &'static str) {
    let pairs = [
        ("", ""),
        ("```json\n", "\n```"),
        ("Here's the {result}:\n", "\nAnything [else]?"),
        ("<think>{\"a\": [1</think>", ""),
        ("\u{feff}", "\r\n"),
    ];
    rng.choice(pairs).unwrap()
}
