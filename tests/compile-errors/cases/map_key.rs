use std::collections::BTreeMap;

use repair_core::Extractable;

#[derive(Extractable)]
struct Board {
    pieces: BTreeMap<(u8, u8), String>,
}

fn main() {}
