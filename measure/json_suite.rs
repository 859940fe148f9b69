//! Reads each file of a folder as a `Value`, and names those that `serde_json` reads otherwise.

use std::error::Error;
use std::{env, fs};

use repair_core::Extractable;
use serde_json::Value;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = env::args().nth(1).ok_or("usage: json_suite FOLDER")?;
    let (mut files, mut unchanged) = (0, 0);
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_none_or(|extension| extension != "json") {
            continue;
        }
        let text = fs::read_to_string(&path)?;
        let expected: Value = serde_json::from_str(&text)?;
        files += 1;
        match Value::from_reply(&text) {
            Ok(parsed) if parsed.value == expected && parsed.mends.is_empty() => unchanged += 1,
            Ok(parsed) => println!("{}: {} {:?}", path.display(), parsed.value, parsed.mends),
            Err(issues) => println!("{}: {issues}", path.display()),
        }
    }
    println!("{unchanged} of {files} files read unchanged");
    Ok(())
}
