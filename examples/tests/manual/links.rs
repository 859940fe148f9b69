//! Every page is listed, and every link leads somewhere.

use std::fs;
use std::path::{Path, PathBuf};

fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

fn pages() -> impl Iterator<Item = PathBuf> {
    let files = fs::read_dir(root().join("docs")).unwrap();
    let files = files.map(|file| file.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|it| it == "md"))
}

/// A file's text outside its code blocks.
fn prose(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap().replace('\r', "");
    text.split("\n```").step_by(2).collect()
}

fn anchors(path: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let mut words = heading.trim_start_matches(['#', ' ']).to_lowercase();
        words.retain(|it| it.is_alphanumeric() || " -_".contains(it));
        words.replace(' ', "-")
    };
    let text = prose(path);
    let headings = text.lines().filter(|line| line.starts_with('#'));
    headings.map(anchor).collect()
}

#[test]
fn every_page_is_in_the_readme_and_in_rustdoc() {
    let readme = prose(&root().join("README.md"));
    let modules = prose(&root().join("repair-core/src/manual.rs"));
    for page in pages() {
        let file = page.file_name().unwrap().to_str().unwrap();
        let row = format!("](docs/{file}) |");
        assert!(readme.contains(&row), "the README's table lacks {file}");
        let line = format!("{} {file:?}", file.replace(".md", "").replace('-', "_"));
        assert!(modules.contains(&line), "manual.rs lacks `{line}`");
    }
}

#[test]
fn every_link_names_a_file_and_a_heading_that_exist() {
    let mut broken = Vec::new();
    for page in pages().chain(["README.md", "CHANGELOG.md"].map(|file| root().join(file))) {
        let text = prose(&page);
        let links = text
            .split("](")
            .skip(1)
            .filter_map(|it| it.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let path = match file {
                "" => page.clone(),
                file => page.with_file_name(file),
            };
            let has_anchor = || anchor.is_empty() || anchors(&path).iter().any(|it| it == anchor);
            if !(path.exists() && has_anchor()) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
