//! The URL of a server, which may hold a password.

use std::fmt;

use anyhow::{Result, ensure};
use percent_encoding::percent_decode_str;

/// It displays without its credentials and its options.
#[derive(Clone)]
pub struct ServerUrl {
    scheme: String,
    after_scheme: String,
}

impl ServerUrl {
    /// `None` if the text does not begin with a scheme and `://`.
    pub fn parse(text: &str) -> Option<Self> {
        let (scheme, after_scheme) = text.trim().split_once("://")?;
        let is_in_scheme = |it: char| it.is_ascii_alphanumeric() || "+-.".contains(it);
        // One letter is a drive.
        (scheme.len() > 1 && scheme.chars().all(is_in_scheme)).then(|| Self {
            scheme: scheme.to_ascii_lowercase(),
            after_scheme: after_scheme.to_owned(),
        })
    }

    /// In lower case.
    pub fn scheme(&self) -> &str {
        &self.scheme
    }

    /// The whole URL, for a client.
    pub fn with_secrets(&self) -> String {
        format!("{}://{}", self.scheme, self.after_scheme)
    }

    /// What stands between the scheme and the options, and each option's decoded name and value.
    pub fn split(&self) -> Result<(&str, Vec<(String, String)>)> {
        ensure!(
            !is_ambiguous(&self.after_scheme),
            "the URL is ambiguous: percent-encode any @ / ? or # in its names, password and options"
        );
        let whole = self.after_scheme.as_str();
        let (place, query) = whole.split_once('?').unwrap_or((whole, ""));
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let options = query.split('&').filter(|option| !option.is_empty());
        let options = options.map(|option| option.split_once('=').unwrap_or((option, "")));
        let options = options.map(|(name, value)| (decoded(name), decoded(value)));
        Ok((place, options.collect()))
    }
}

impl fmt::Display for ServerUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", self.scheme, public_part(&self.after_scheme))
    }
}

/// Of what follows a URL's `://`, the host and the path.
pub fn public_part(after_scheme: &str) -> &str {
    if is_ambiguous(after_scheme) {
        return "...";
    }
    let place = after_scheme.rsplit('@').next().unwrap_or_default();
    place.split('?').next().unwrap_or_default()
}

/// Whether a piece of a password could be taken for the host or the path.
fn is_ambiguous(after_scheme: &str) -> bool {
    let credentials = after_scheme.rsplit_once('@');
    credentials.is_some_and(|(credentials, _)| credentials.contains(['@', '/', '?', '#']))
}
