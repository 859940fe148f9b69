//! Connection strings, with the options that libpq and poolers know and the client does not.

use std::fmt::Display;

use regex_automata::Input;
use regex_automata::meta::Regex;
use tokio_postgres::Config;

use crate::dead_letter::link::check_credentials;
use crate::dead_letter::{Error, ErrorKind};

/// An option's name and value, in a URL's query and in a `key=value` string.
const IN_URL: &str = r"([^?&=]+)=([^&]*)&?";
const IN_PAIRS: &str = r"([^\s=]+)\s*=\s*('(?:\\.|[^'\\])*'|(?:\\.|[^\s\\])+)";

#[derive(Clone)]
pub(super) struct Address {
    pub config: Config,
    /// The PEM in the file that `sslrootcert` names.
    pub authority: Option<String>,
    /// Whether `sslmode` is `verify-ca`.
    pub allows_any_name: bool,
}

impl Address {
    pub fn parse(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        check_credentials(text)?;
        let is_url = text.starts_with("postgres://") || text.starts_with("postgresql://");
        let (pattern, start, lead, separator) = if is_url {
            let query = text.find('?').unwrap_or(text.len());
            (IN_URL, query, "postgres://?", "&")
        } else {
            (IN_PAIRS, 0, "", " ")
        };
        let pattern = Regex::new(pattern).map_err(invalid)?;
        let alone = |name: &str, value: &str| format!("{lead}{name}={value}").parse::<Config>();

        let (mut kept, mut copied) = (String::new(), 0);
        let (mut authority, mut allows_any_name) = (None, false);
        for option in pattern.captures_iter(Input::new(text).range(start..)) {
            let (whole, [name, value]) = option.extract(text);
            let span = option.get_match().map_or(0..0, |found| found.range());
            kept.push_str(&text[copied..span.start]);
            copied = span.end;
            // The client's parser undoes the quoting, for an option that takes any text.
            let plain = alone("application_name", value).map_err(|_| malformed())?;
            match (name, plain.get_application_name().unwrap_or_default()) {
                ("pgbouncer", _) | ("sslrootcert", "system") => {}
                ("sslrootcert", path) => authority = Some(read_authority(path)?),
                ("sslmode", mode @ ("verify-ca" | "verify-full")) => {
                    allows_any_name = mode == "verify-ca";
                    kept.extend(["sslmode=require", separator]);
                }
                // In a `key=value` string, the name could be a piece of an unquoted password.
                _ if is_url && alone(name, value).is_err() => {
                    return Err(invalid(format_args!(
                        "the PostgreSQL option {name} is not supported or has a wrong value"
                    )));
                }
                _ => kept.push_str(whole),
            }
        }
        kept.push_str(&text[copied..]);
        Ok(Self {
            // The parser's own message may quote a piece of the password.
            config: kept.parse().map_err(|_| malformed())?,
            authority,
            allows_any_name,
        })
    }
}

fn read_authority(path: &str) -> Result<String, Error> {
    let pem = std::fs::read_to_string(path);
    pem.map_err(|cause| invalid(format_args!("cannot read the sslrootcert {path}: {cause}")))
}

fn malformed() -> Error {
    invalid(
        "the PostgreSQL connection string is malformed or has an unknown option: \
         expected postgres://user:password@host:port/database?sslmode=require",
    )
}

fn invalid(message: impl Display) -> Error {
    Error::new(ErrorKind::Invalid, message)
}
