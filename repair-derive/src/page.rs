//! Turns a page of `docs/`, whose links are written for a git host, into rustdoc's Markdown.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs, io};

use proc_macro2::TokenStream;
use quote::quote;
use syn::LitStr;

pub fn expand(file: &LitStr) -> TokenStream {
    let root = env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default();
    // `docs` is a symbolic link, which a checkout on Windows may lack.
    let [packaged, outside] = ["docs", "../docs"].map(|name| Path::new(&root).join(name));
    let folder = if packaged.is_dir() { packaged } else { outside };
    let path = folder.join(file.value());
    match fs::read_to_string(&path).and_then(|text| relink(&text, &folder)) {
        Ok(text) => quote!(#text),
        Err(error) => {
            let message = format!("cannot read {} or its images: {error}", path.display());
            syn::Error::new(file.span(), message).into_compile_error()
        }
    }
}

fn relink(mut rest: &str, folder: &Path) -> io::Result<String> {
    let mut page = String::new();
    while let Some((before, label, target, after)) = next_link(rest) {
        match destination(target, folder)? {
            Some(target) => page.extend([before, "[", label, "](", &target, ")"]),
            None => page.extend([before, label]),
        }
        rest = after;
    }
    Ok(page + rest)
}

fn next_link(text: &str) -> Option<(&str, &str, &str, &str)> {
    let (head, tail) = text.split_once("](")?;
    let ((before, label), (target, after)) = (head.rsplit_once('[')?, tail.split_once(')')?);
    Some((before, label, target, after))
}

/// A page becomes its module and an image is embedded. A file outside `docs/` has no address.
fn destination(target: &str, folder: &Path) -> io::Result<Option<String>> {
    let (file, anchor) = target.split_at(target.find('#').unwrap_or(target.len()));
    Ok(match file.rsplit_once('.') {
        _ if file.starts_with("../") => None,
        _ if file.contains("://") => Some(target.to_owned()),
        Some((page, "md")) => Some(format!("crate::manual::{}{anchor}", page.replace('-', "_"))),
        Some((_, "png")) => {
            let mut url = "data:image/png,".to_owned();
            for byte in fs::read(folder.join(file))? {
                let _ = write!(url, "%{byte:02x}");
            }
            Some(url)
        }
        _ => Some(target.to_owned()),
    })
}
