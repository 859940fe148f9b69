//! The tutorial's blocks are one program, and it prints what the page says.

use std::process::Command;

const PAGE: &str = include_str!("../../../docs/tutorial.md");

fn blocks(language: &str) -> impl Iterator<Item = &'static str> {
    let fenced = PAGE.split("```").skip(1).step_by(2);
    fenced.filter_map(move |block| block.strip_prefix(language))
}

fn lines(text: &str) -> Vec<&str> {
    let lines = text.lines().map(str::trim);
    lines.filter(|line| !line.is_empty()).collect()
}

#[test]
fn the_steps_make_the_program() {
    let mut blocks = blocks("rust");
    let (main, steps) = (blocks.next().unwrap(), blocks.collect::<String>());
    let shown = main.replace("// The steps go here.", &steps);
    let program = include_str!("../../src/bin/tutorial.rs");
    let program = &program[program.find("#[tokio::main]").unwrap()..];
    assert_eq!(lines(&shown), lines(program));
}

#[test]
fn it_prints_what_is_shown_however_often_it_runs() {
    let folder = tempfile::tempdir().unwrap();
    let shown: String = blocks("text").collect();
    for _ in 0..2 {
        let mut program = Command::new(env!("CARGO_BIN_EXE_tutorial"));
        let output = program.current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        let printed = String::from_utf8(output.stdout).unwrap();
        assert_eq!(lines(&printed), lines(&shown), "\n{printed}");
    }
}
