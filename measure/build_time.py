#!/usr/bin/env python3
"""Times the debug build of 100 structs of 10 fields under repair and under its peers.

Each stack gets a crate with the same declarations and rules. Only that crate is timed, from
scratch, with cargo's default debug profile; its dependencies are built beforehand.
"""

import argparse
import os
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
WORKSPACE = ROOT / "target" / "build-time"
STRUCTS = 100

# A field's type, and its rules for repair and for garde. schemars reads garde's attributes.
FIELDS = [
    ("String", "length = 1..=80", "length(chars, min = 1, max = 80)"),
    ("String", r'regex = r"^[A-Z][0-9]+$"', r'pattern(r"^[A-Z][0-9]+$")'),
    ("u32", "range = 1..=1000", "range(min = 1, max = 1000)"),
    ("f64", "range = 0.0..=1.0", "range(min = 0.0, max = 1.0)"),
    ("Option<i64>", "range = 0..", "range(min = 0)"),
    ("Vec<String>", "length = ..=10", "length(max = 10)"),
    ("Option<String>", "", "skip"),
    ("bool", "", "skip"),
    ("u16", "", "skip"),
    ("Vec<Record{0}>", "", "dive"),
]


@dataclass(frozen=True)
class Stack:
    name: str
    dependencies: str
    derives: str
    attribute: str | None
    # Generic code costs nothing until it is called, so each struct is read, checked and described.
    use: str


SERDE = 'serde = { version = "1", features = ["derive"] }\nserde_json = "1"\n'
STACKS = [
    Stack("serde", SERDE, "serde::Deserialize", None, "serde_json::from_str::<{0}>(text).is_ok()"),
    Stack(
        "serde-schemars-garde",
        SERDE + 'schemars = "1"\ngarde = { version = "0.23", features = ["derive", "regex"] }\n',
        "serde::Deserialize, schemars::JsonSchema, garde::Validate",
        "garde",
        "serde_json::from_str::<{0}>(text).is_ok_and(|value| garde::Validate::validate(&value).is_ok())"
        " && schemars::schema_for!({0}).as_object().is_some()",
    ),
    Stack(
        "repair",
        'repair-core = { path = "../../../repair-core", default-features = false }\n',
        "repair_core::Extractable",
        "extract",
        "<{0} as repair_core::Extractable>::from_reply(text).is_ok()"
        " && !repair_core::Schema::of::<{0}>().name().is_empty()",
    ),
]


def declaration(stack: Stack, number: int, used: bool) -> str:
    name = f"Record{number}"
    lines = [f"/// Record {number}.", f"#[derive({stack.derives})]", f"pub struct {name} {{"]
    for index, (kind, ours, theirs) in enumerate(FIELDS):
        if number == 0 and theirs == "dive":
            kind, theirs = "Vec<u8>", "skip"
        rule = theirs if stack.attribute == "garde" else ours
        lines.append(f"    /// Field {index}.")
        if stack.attribute and rule:
            lines.append(f"    #[{stack.attribute}({rule})]")
        lines.append(f"    pub field_{number}_{index}: {kind.format(number // 10)},")
    lines.append("}")
    if used:
        lines.append(f"pub fn read_{number}(text: &str) -> bool {{ {stack.use.format(name)} }}")
    return "\n".join(lines) + "\n"


def write_crate(stack: Stack, used: bool) -> None:
    crate = WORKSPACE / stack.name
    (crate / "src").mkdir(parents=True, exist_ok=True)
    package = f'[package]\nname = "with-{stack.name}"\nversion = "0.0.0"\nedition = "2024"\n'
    (crate / "Cargo.toml").write_text(f"{package}\n[dependencies]\n{stack.dependencies}")
    source = "".join(declaration(stack, number, used) for number in range(STRUCTS))
    (crate / "src" / "lib.rs").write_text(source)


def build(stack: Stack, used: bool) -> float:
    write_crate(stack, used)
    start = time.perf_counter()
    command = ["cargo", "build", "-q", "-p", f"with-{stack.name}"]
    subprocess.run(command, cwd=WORKSPACE, env=os.environ | {"CARGO_INCREMENTAL": "0"}, check=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="0 only builds the dependencies")
    runs: int = parser.parse_args().runs
    for stack in STACKS:
        write_crate(stack, used=False)
    members = [stack.name for stack in STACKS]
    (WORKSPACE / "Cargo.toml").write_text(f'[workspace]\nresolver = "3"\nmembers = {members}\n')
    for stack in STACKS:
        build(stack, used=False)
    if runs == 0:
        return
    print(f"| Crate | {' | '.join(members)} | repair to the stack |\n{'| --- ' * 5}|")
    for label, used in [("Declarations only", False), ("Each struct also used", True)]:
        rounds = [[build(stack, used) for stack in STACKS] for _ in range(runs)]
        medians = [statistics.median(times) for times in zip(*rounds)]
        cells = " | ".join(f"{seconds:.2f} s" for seconds in medians)
        print(f"| {label} | {cells} | {medians[2] / medians[1]:.2f} |")


if __name__ == "__main__":
    main()
