//! What holds for every reply, tried on seeded random ones.

use fastrand::Rng;
use repair_core::{Code, Extractable, Issue, ReadOptions};
use repair_tests::cases::{Checkout, Invoice, Item, Tree};
use serde_json::{Value, json};

use crate::reading::damage::{any, container, flawed, surroundings};
use crate::reading::support::{issues, parsed};

fn seeds(count: u64) -> impl Iterator<Item = Rng> {
    (0..count).map(Rng::with_seed)
}

fn proper_prefixes(text: &str) -> impl Iterator<Item = &str> {
    text.char_indices().skip(1).map(|(end, _)| &text[..end])
}

#[test]
fn valid_json_reads_as_serde_json_reads_it() {
    for mut rng in seeds(2000) {
        let value = any(&mut rng, 4);
        for text in [format!("{value}"), format!(" {value:#}\n")] {
            let expected: Value = serde_json::from_str(&text).unwrap();
            for options in [ReadOptions::new(), ReadOptions::new().strict()] {
                let parsed = Value::from_reply_with(&text, &options).unwrap();
                assert_eq!(
                    (&parsed.value, parsed.mends.len()),
                    (&expected, 0),
                    "{text}"
                );
            }
        }
    }
}

#[test]
fn every_proper_prefix_is_truncated() {
    for mut rng in seeds(300) {
        let value = container(&mut rng, 3);
        for text in [format!("{value}"), format!("{value:#}")] {
            for prefix in proper_prefixes(&text) {
                let codes: Vec<_> = issues::<Value>(prefix).iter().map(Issue::code).collect();
                assert_eq!(codes, [Code::Truncated], "{prefix}");
            }
        }
    }
}

#[test]
fn no_prefix_of_a_flawed_reply_gives_an_inner_record() {
    let leaf = json!({"name": "leaf } ]"});
    let tree = json!({"name": "root", "kids": [leaf, {"name": "b", "kids": [leaf]}]});
    for mut rng in seeds(100) {
        let (before, _) = surroundings(&mut rng);
        for prefix in proper_prefixes(&flawed(&mut rng, &tree)) {
            issues::<Tree>(&format!("{before}{prefix}"));
            issues::<Vec<Tree>>(&format!("{before}{prefix}"));
        }
    }
}

#[test]
fn mendable_damage_gives_back_the_value() {
    for mut rng in seeds(3000) {
        let value = container(&mut rng, 3);
        let (before, after) = surroundings(&mut rng);
        let reply = format!("{before}{}{after}", flawed(&mut rng, &value));
        let parsed = parsed::<Value>(&reply);
        assert_eq!(parsed.value, value, "{reply}");

        let is_json = serde_json::from_str::<Value>(&reply).is_ok();
        assert_eq!(parsed.mends.is_empty(), is_json, "{reply}");
        let strict = Value::from_reply_with(&reply, &ReadOptions::new().strict());
        assert_eq!(strict.is_ok(), is_json, "{reply}");
    }
}

#[test]
fn losing_punctuation_never_gives_another_record() {
    let leaf = json!({"name": "leaf", "kids": []});
    let tree = json!({"name": "root", "kids": [leaf, {"name": "b", "kids": [leaf, leaf]}]});
    for text in [format!("{tree}"), format!("{tree:#}")] {
        let marks: Vec<_> = text
            .match_indices(['{', '}', '[', ']', '"', ',', ':'])
            .collect();
        for (at, mark) in marks {
            for replacement in ["", &mark.repeat(2)] {
                let reply = format!("{}{replacement}{}", &text[..at], &text[at + 1..]);
                if let Ok(parsed) = Tree::from_reply(&reply) {
                    assert_eq!(json!(parsed.value), tree, "{reply}");
                }
            }
        }
    }
}

#[test]
fn any_text_gives_a_value_or_issues_that_point_into_it() {
    fn check<T: Extractable>(reply: &str) {
        let Err(issues) = T::from_reply(reply) else {
            return;
        };
        assert!(!issues.is_empty(), "{reply}");
        let mut spans = issues.iter().filter_map(repair_core::Issue::span);
        assert!(spans.all(|span| reply.get(span).is_some()), "{reply}");
    }
    let tokens: Vec<_> =
        "{ } [ ] \" ' “ ” , : \\ \n / * # - 1 . e é \\u d83d sku qty true ``` <think> </think>"
            .split(' ')
            .chain([" ", r#"{"sku":"K2","qty":3}"#])
            .collect();
    for mut rng in seeds(20_000) {
        let reply: String = (0..rng.usize(..16))
            .map(|_| *rng.choice(&tokens).unwrap())
            .collect();
        check::<Value>(&reply);
        check::<Item>(&reply);
        check::<Vec<Item>>(&reply);
        check::<Invoice>(&reply);
        check::<Checkout>(&reply);
    }
}
