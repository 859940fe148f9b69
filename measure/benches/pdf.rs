//! Reading PDFs beside `pdftotext -layout`: `cargo bench -p repair-measure --bench pdf -- FILES`.
//!
//! Each reader runs as a process of its own, so both pay for starting. A file that needs OCR is
//! no text PDF, and is only counted.

use std::error::Error;
use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use repair_files::{File, FileOptions, Page};

const ROUNDS: usize = 9;

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<_> = env::args().skip(1).filter(|it| it != "--bench").collect();
    if let [flag, path] = &paths[..]
        && flag == "--print"
    {
        for page in pages(path, &FileOptions::new())? {
            write!(io::stdout(), "{}\x0c", page.text)?;
        }
        return Ok(());
    }

    println!(
        "| File | Pages | Ours | `pdftotext -layout` | Ratio |\n{}|",
        "| --- ".repeat(5)
    );
    let mut ratios = Vec::new();
    for path in &paths {
        let pages = pages(path, &FileOptions::new().without_ocr())?;
        if pages
            .iter()
            .any(|page| page.is_ocr() || !page.unread.is_empty())
        {
            continue;
        }
        let mut ours = Vec::new();
        let mut theirs = Vec::new();
        for _ in 0..ROUNDS {
            ours.push(milliseconds(
                Command::new(env::current_exe()?).args(["--print", path]),
            )?);
            theirs.push(milliseconds(
                Command::new("pdftotext").args(["-layout", path, "-"]),
            )?);
        }
        let [ours, theirs] = [ours, theirs].map(median);
        let name = path.rsplit('/').next().unwrap_or(path);
        let ratio = ours / theirs;
        println!(
            "| {name} | {} | {ours:.1} ms | {theirs:.1} ms | {ratio:.2} |",
            pages.len()
        );
        ratios.push(ratio);
    }
    let worst = ratios
        .iter()
        .copied()
        .reduce(f64::max)
        .ok_or("name some text PDFs")?;
    println!(
        "\n{} text PDFs, and {} that need or have had OCR. The median ratio is {:.2}, and the worst {worst:.2}.",
        ratios.len(),
        paths.len() - ratios.len(),
        median(ratios.clone()),
    );
    Ok(())
}

fn pages(path: &str, options: &FileOptions) -> Result<Vec<Page>, Box<dyn Error>> {
    let bytes = fs::read(path).map_err(|error| format!("{path}: {error}"))?;
    Ok(File::open(bytes, options)?.pages()?)
}

fn milliseconds(command: &mut Command) -> Result<f64, Box<dyn Error>> {
    let start = Instant::now();
    let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status();
    if !status
        .map_err(|error| format!("{command:?}: {error}"))?
        .success()
    {
        return Err(format!("{command:?} failed").into());
    }
    Ok(start.elapsed().as_secs_f64() * 1000.0)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
