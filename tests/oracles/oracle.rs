//! Feeds the same JSON to strict reading, to serde and to a JSON Schema validator.

use std::any::Any;
use std::collections::HashSet;
use std::fmt::Debug;

use repair_core::{Code, Extractable, Issue, Issues, Mend, MendKind, ReadOptions, Schema, Segment};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::mutate::Mutator;
use crate::stored::Twin;

const MUTANTS: usize = 1500;

/// Whether an issue is one of the differences that the rustdoc of `Extractable` lists.
type Excuse = fn(&Issue) -> bool;

/// A value of the type under test. With the type erased, the oracles are compiled once, and not for
/// each of a hundred types.
trait TypedValue: Any + Debug {
    fn equals(&self, other: &dyn TypedValue) -> bool;

    fn broken_rules(&self) -> Result<(), Issues>;
}

impl<T: Extractable + Debug + PartialEq> TypedValue for T {
    fn equals(&self, other: &dyn TypedValue) -> bool {
        (other as &dyn Any).downcast_ref() == Some(self)
    }

    fn broken_rules(&self) -> Result<(), Issues> {
        self.check_rules()
    }
}

#[derive(Debug)]
struct TypedReading {
    value: Box<dyn TypedValue>,
    mends: Vec<Mend>,
}

pub struct Oracles {
    schema: Schema,
    twin: Twin,
    read: fn(&str, &ReadOptions) -> Result<TypedReading, Issues>,
    read_by_serde: fn(&str) -> serde_json::Result<Box<dyn TypedValue>>,
    samples: Vec<Value>,
    beyond_serde: Excuse,
    beyond_schema: Excuse,
    same_value: bool,
    unoffered: Vec<Value>,
}

/// `samples` is a JSON list of valid values.
#[track_caller]
pub fn oracles<T: Extractable + DeserializeOwned + Debug + PartialEq>(samples: &str) -> Oracles {
    Oracles {
        schema: Schema::of::<T>(),
        twin: Twin::of::<T>(),
        read: |text, options| {
            let parsed = T::from_reply_with(text, options)?;
            Ok(TypedReading {
                value: Box::new(parsed.value),
                mends: parsed.mends,
            })
        },
        read_by_serde: |text| Ok(Box::new(serde_json::from_str::<T>(text)?)),
        samples: serde_json::from_str(samples).unwrap(),
        beyond_serde: no_excuse,
        beyond_schema: no_excuse,
        same_value: true,
        unoffered: Vec::new(),
    }
}

fn no_excuse(_: &Issue) -> bool {
    false
}

impl Oracles {
    /// Issues that we raise on purpose for what serde accepts.
    pub fn stricter_than_serde(mut self, excuse: Excuse) -> Self {
        self.beyond_serde = excuse;
        self
    }

    /// Issues that JSON Schema cannot express.
    pub fn stricter_than_schema(mut self, excuse: Excuse) -> Self {
        self.beyond_schema = excuse;
        self
    }

    /// serde also takes a unit variant as `{"Name": null}`, which the schema does not offer.
    pub fn with_unit_variants(mut self, names: &[&str]) -> Self {
        self.unoffered
            .extend(names.iter().map(|&name| serde_json::json!({name: null})));
        self
    }

    /// For untagged arms that overlap, where we pass over an arm that would lose a key.
    pub fn with_another_arm(mut self) -> Self {
        self.same_value = false;
        self
    }

    #[track_caller]
    pub fn agree(self) {
        let schema = serde_json::to_value(self.schema.json_schema()).unwrap();
        jsonschema::meta::validate(&schema).unwrap_or_else(|error| panic!("{error}\n{schema:#}"));
        let options = jsonschema::options().should_validate_formats(true);
        let validator = options.build(&schema).unwrap();
        for sample in &self.samples {
            self.strict(&sample.to_string())
                .unwrap_or_else(|issues| panic!("{sample}\n{issues}"));
        }
        let mut mutator = Mutator::new(3, &self.samples);
        let mutants: Vec<_> = (0..MUTANTS).map(|_| mutator.mutant()).collect();
        for json in distinct(self.samples.iter().chain(mutants.iter().step_by(3))) {
            self.twin.agrees(&json.to_string());
        }
        let all = distinct(self.samples.iter().chain(&mutants));
        let mut faults: Vec<_> = all
            .filter_map(|json| self.disagreement(json, validator.is_valid(json)))
            .collect();
        faults.sort_by_key(|fault| (fault.len(), fault.clone()));
        faults.dedup();
        let shortest = &faults[..faults.len().min(6)];
        assert!(
            faults.is_empty(),
            "{} in all:\n{}",
            faults.len(),
            shortest.join("\n")
        );
    }

    fn disagreement(&self, json: &Value, fits_schema: bool) -> Option<String> {
        let text = json.to_string();
        let excused = |issues: &Issues, always: Excuse, own: Excuse| {
            issues.iter().all(|issue| always(issue) || own(issue))
        };
        let fault = match (self.strict(&text), (self.read_by_serde)(&text)) {
            // serde itself then fails on a fraction that it has buffered, or reads as a decimal.
            (Ok(_), Err(_)) if cfg!(feature = "arbitrary_precision") && has_fraction(json) => {
                return None;
            }
            (Ok(_), Err(error)) => format!("only serde refuses: {error}"),
            (Ok(ours), Ok(theirs)) if self.same_value && !ours.equals(&*theirs) => {
                format!("we read {ours:?}, serde {theirs:?}")
            }
            (Ok(_), _) if !fits_schema && !self.unoffered.contains(json) => {
                "only the schema refuses".to_owned()
            }
            (Ok(ours), _) => return self.altered_by_mending(&text, &*ours),
            (Err(issues), Ok(_)) if !excused(&issues, never_guessed, self.beyond_serde) => {
                format!("serde accepts: {issues}")
            }
            (Err(issues), _) if fits_schema && !excused(&issues, stray_key, self.beyond_schema) => {
                format!("the schema accepts: {issues}")
            }
            (Err(_), _) => return None,
        };
        Some(format!("{text}: {fault}"))
    }

    fn strict(&self, text: &str) -> Result<Box<dyn TypedValue>, Issues> {
        let reading = (self.read)(text, &ReadOptions::new().strict())?;
        assert_eq!(reading.mends, []);
        Ok(reading.value)
    }

    /// Valid JSON of the right shape is never altered, and a value that was read passes its own rules.
    fn altered_by_mending(&self, text: &str, strict: &dyn TypedValue) -> Option<String> {
        let mended = (self.read)(text, &ReadOptions::new());
        let rules = strict.broken_rules();
        // A stray key may spell a field in another case, which strict reading does not see.
        let is_given_twice = |issue: &Issue| match issue.path().segments().next_back() {
            Some(Segment::Key(key)) if issue.code() == Code::DuplicateKey => {
                let key = format!("{key:?}:").to_lowercase();
                text.to_lowercase().matches(&key).count() > 1
            }
            _ => false,
        };
        let is_stray = |mend: &Mend| mend.kind() == MendKind::DroppedKey;
        let is_same = match &mended {
            Ok(parsed) => parsed.value.equals(strict) && parsed.mends.iter().all(is_stray),
            Err(issues) => issues.iter().all(is_given_twice),
        };
        (!is_same || rules.is_err())
            .then(|| format!("{text}: strictly {strict:?} with {rules:?}, but mended {mended:?}"))
    }
}

/// Small samples give the same mutant many times.
fn distinct<'a>(values: impl Iterator<Item = &'a Value>) -> impl Iterator<Item = &'a Value> {
    let mut seen = HashSet::new();
    values.filter(move |json| seen.insert(json.to_string()))
}

fn has_fraction(json: &Value) -> bool {
    match json {
        Value::Array(items) => items.iter().any(has_fraction),
        Value::Object(members) => members.values().any(has_fraction),
        _ => json.is_f64(),
    }
}

/// A struct or date written as a list, a variant by its number, `{}` for a unit, or a stray key.
fn never_guessed(issue: &Issue) -> bool {
    let (expected, received) = (issue.expected(), issue.received().unwrap_or_default());
    stray_key(issue)
        || (received.starts_with('[')
            && (expected.contains("an object") || expected.contains("a date")))
        || (received.parse::<u8>().is_ok() && expected.contains("one of \""))
        || (received == "{}" && expected == "must be null")
        || fraction_for_an_object(expected, received)
}

/// With `arbitrary_precision`, serde buffers a fraction as a map, which then passes for a struct.
fn fraction_for_an_object(expected: &str, received: &str) -> bool {
    cfg!(feature = "arbitrary_precision")
        && expected == "must be an object"
        && serde_json::from_str::<Value>(received).is_ok_and(|json| json.is_f64())
}

/// `deny_unknown_fields` has tests of its own, since this excuses it too.
fn stray_key(issue: &Issue) -> bool {
    issue.code() == Code::UnknownField
}

pub fn strict<T: Extractable>(text: &str) -> Result<T, Issues> {
    let parsed = T::from_reply_with(text, &ReadOptions::new().strict())?;
    assert_eq!(parsed.mends, []);
    Ok(parsed.value)
}

/// The paths and codes of the issues with a reply, as in `lines.0.qty out_of_range`.
#[track_caller]
pub fn faults<T: Extractable + Debug>(text: &str) -> Vec<String> {
    Twin::of::<T>().agrees(text);
    let issues = T::from_reply(text).unwrap_err();
    let mut faults: Vec<_> = issues
        .iter()
        .map(|issue| format!("{} {}", issue.path(), issue.code()))
        .collect();
    faults.sort();
    faults
}

pub fn fits_schema<T: Extractable>(text: &str) -> bool {
    let schema = serde_json::to_value(Schema::of::<T>().json_schema()).unwrap();
    jsonschema::is_valid(&schema, &serde_json::from_str(text).unwrap())
}

/// Derives what the oracles need.
macro_rules! wire {
    ($($item:item)+) => {$(
        #[derive(Debug, PartialEq, serde::Deserialize, repair_core::Extractable)]
        $item
    )+};
}

pub(crate) use wire;
