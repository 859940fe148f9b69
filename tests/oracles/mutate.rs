//! Turns valid samples into near misses.

use fastrand::Rng;
use serde_json::{Value, json};

/// Values at the edges of the built-in types. None is a whole float, which `differences` covers.
const EDGES: &str = r#"[null, true, false, 0, 1, -1, 2, 7, 127, 128, -128, -129, 255, 256, 32767,
    32768, -32769, 65535, 65536, 2147483647, 2147483648, -2147483649, 4294967295, 4294967296,
    9223372036854775807, 9223372036854775808, -9223372036854775808, 18446744073709551615,
    0.5, -2.25, "", "a", "é", "ab", "7", "true", "null", "Łódź", "[]", [], [1], [1, 2], ["a"],
    [null], [[]], {}, {"zzzzzz": 1}]"#;

const KEYS: [&str; 14] = [
    "zzzzzz", "", "0", "1", "-1", "01", "+1", "255", "256", "-128", "-129", "1.5", "true", "é",
];

pub struct Mutator {
    rng: Rng,
    samples: Vec<Value>,
    edges: Vec<Value>,
    /// Every value and key of the samples, so that a part of one lands in another.
    parts: Vec<Value>,
    keys: Vec<String>,
}

impl Mutator {
    pub fn new(seed: u64, samples: &[Value]) -> Self {
        let mut mutator = Self {
            rng: Rng::with_seed(seed),
            samples: samples.to_vec(),
            edges: serde_json::from_str(EDGES).unwrap(),
            parts: Vec::new(),
            keys: Vec::new(),
        };
        for sample in samples {
            mutator.gather(sample);
        }
        mutator
    }

    fn gather(&mut self, value: &Value) {
        self.parts.push(value.clone());
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.gather(item)),
            Value::Object(members) => {
                self.keys.extend(members.keys().cloned());
                members.values().for_each(|member| self.gather(member));
            }
            Value::String(text) => self.keys.push(text.clone()),
            _ => {}
        }
    }

    pub fn mutant(&mut self) -> Value {
        let mut value = self.rng.choice(&self.samples).unwrap().clone();
        for _ in 0..self.rng.usize(1..=2) {
            self.mutate(&mut value);
        }
        value
    }

    fn mutate(&mut self, value: &mut Value) {
        match (value, self.rng.u8(..10)) {
            (Value::Array(items), 0..6) if !items.is_empty() => {
                let at = self.rng.usize(..items.len());
                self.mutate(&mut items[at]);
            }
            (Value::Array(items), 6) => drop(items.pop()),
            (Value::Array(items), 7) => items.extend(items.first().cloned()),
            (Value::Array(items), 8) => items.push(self.value()),
            (Value::Object(members), 0..6) if !members.is_empty() => {
                let at = self.rng.usize(..members.len());
                self.mutate(members.values_mut().nth(at).unwrap());
            }
            (Value::Object(members), choice @ (6 | 7)) if !members.is_empty() => {
                let key = members.keys().nth(self.rng.usize(..members.len())).cloned();
                let moved = members.remove(&key.unwrap()).unwrap();
                members.extend((choice == 7).then(|| (self.key(), moved)));
            }
            (Value::Object(members), 8) => drop(members.insert(self.key(), self.value())),
            (Value::String(text), 0) => drop(text.pop()),
            (Value::String(text), 1) => text.push(self.rng.alphanumeric()),
            (value @ Value::Number(_), 0..3) if value.is_i64() => {
                *value = json!(value.as_i64().unwrap().saturating_add(self.rng.i64(-2..=2)));
            }
            (value, _) => *value = self.value(),
        }
    }

    fn value(&mut self) -> Value {
        let pool = if self.rng.bool() {
            &self.edges
        } else {
            &self.parts
        };
        self.rng.choice(pool).unwrap().clone()
    }

    fn key(&mut self) -> String {
        match self.rng.choice(&self.keys) {
            Some(key) if self.rng.u8(..3) > 0 => key.clone(),
            _ => self.rng.choice(KEYS).unwrap().to_owned(),
        }
    }
}
