//! Runs files in the form of the JSON Schema test suite: schemas, each with valid and invalid values.
//!
//! It names each schema that does not load and each wrong verdict of strict reading. A folder stands
//! for the files directly in it. `schemas/` has programs that write such files with pydantic and zod.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use repair_core::{ReadOptions, Schema};
use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Deserialize)]
struct Group {
    description: String,
    schema: Box<RawValue>,
    tests: Vec<Test>,
}

#[derive(Deserialize)]
struct Test {
    data: Box<RawValue>,
    valid: bool,
}

#[derive(Default)]
struct Counts {
    schemas: usize,
    schemas_refused: usize,
    schemas_misread: usize,
    values: usize,
    values_right: usize,
    valid_refused: usize,
    invalid_passed: usize,
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = PathBuf::from(
        env::args()
            .nth(1)
            .ok_or("usage: schema_suite FILE_OR_FOLDER")?,
    );
    let mut files = Vec::new();
    if path.is_dir() {
        for entry in fs::read_dir(path)? {
            files.push(entry?.path());
        }
        files.retain(|file| file.extension().is_some_and(|it| it == "json"));
        files.sort();
    } else {
        files.push(path);
    }

    let mut counts = Counts::default();
    for file in files {
        let name = file.file_stem().unwrap_or_default().display();
        for group in serde_json::from_str::<Vec<Group>>(&fs::read_to_string(&file)?)? {
            for finding in run(&group, &mut counts) {
                println!("{name}: {}: {finding}", group.description);
            }
        }
    }
    println!(
        "{} schemas: {} refused at load, {} with a wrong verdict",
        counts.schemas, counts.schemas_refused, counts.schemas_misread
    );
    println!(
        "{} values: {} right verdicts, {} valid ones refused, {} invalid ones passed",
        counts.values, counts.values_right, counts.valid_refused, counts.invalid_passed
    );
    Ok(())
}

/// Counts the group's verdicts, and gives what went wrong.
fn run(group: &Group, counts: &mut Counts) -> Vec<String> {
    counts.schemas += 1;
    counts.values += group.tests.len();
    let schema = match Schema::from_json_schema(group.schema.get()) {
        Ok(schema) => schema,
        Err(error) => {
            counts.schemas_refused += 1;
            return vec![format!("not loaded: {error}")];
        }
    };
    let mut findings = Vec::new();
    for Test { data, valid } in &group.tests {
        let passes = schema
            .read(data.get(), &ReadOptions::new().strict())
            .is_ok();
        let (count, finding) = match (valid, passes) {
            (true, false) => (&mut counts.valid_refused, Some("valid, and refused")),
            (false, true) => (&mut counts.invalid_passed, Some("INVALID, AND PASSED")),
            _ => (&mut counts.values_right, None),
        };
        *count += 1;
        let words: Vec<_> = data.get().split_whitespace().collect();
        findings.extend(finding.map(|finding| format!("{finding}: {}", words.join(" "))));
    }
    counts.schemas_misread += usize::from(!findings.is_empty());
    findings
}
