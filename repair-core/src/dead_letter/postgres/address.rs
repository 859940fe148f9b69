//! Connection strings, with the options that libpq and poolers know and the client does not.

use std::fmt::Display;

use regex_automata::Input;
use regex_automata::meta::Regex;
use tokio_postgres::Config;

use crate::dead_letter::link::check_credentials;
use crate::dead_letter::{Error, ErrorKind};

/// How a connection string writes its options.
struct OptionSyntax {
    /// Captures an option's name and value.
    pattern: &'static str,
    /// What must come before an option to make a connection string of it.
    lead: &'static str,
    separator: &'static str,
}

const IN_URL: OptionSyntax = OptionSyntax {
    pattern: r"([^?&=]+)=([^&]*)&?",
    lead: "postgres://?",
    separator: "&",
};
const IN_PAIRS: OptionSyntax = OptionSyntax {
    pattern: r"([^\s=]+)\s*=\s*('(?:\\.|[^'\\])*'|(?:\\.|[^\s\\])+)",
    lead: "",
    separator: " ",
};

#[derive(Clone)]
pub(super) struct ConnectionString {
    pub config: Config,
    /// The PEM in the file that `sslrootcert` names.
    pub authority: Option<String>,
    /// Whether `sslmode` is `verify-ca`.
    pub allows_any_name: bool,
}

impl ConnectionString {
    pub fn parse(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        check_credentials(text)?;
        let is_url = text.starts_with("postgres://") || text.starts_with("postgresql://");
        let (syntax, start) = if is_url {
            (IN_URL, text.find('?').unwrap_or(text.len()))
        } else {
            (IN_PAIRS, 0)
        };
        let pattern = Regex::new(syntax.pattern).map_err(invalid)?;
        let lead = syntax.lead;
        let parse_alone =
            |name: &str, value: &str| format!("{lead}{name}={value}").parse::<Config>();

        let mut kept = String::new();
        let mut copied = 0;
        let mut authority = None;
        let mut allows_any_name = false;
        for option in pattern.captures_iter(Input::new(text).range(start..)) {
            let (whole, [name, value]) = option.extract(text);
            let span = option.get_match().map_or(0..0, |found| found.range());
            kept.push_str(&text[copied..span.start]);
            copied = span.end;
            // The client's parser undoes the quoting, for an option that takes any text.
            let plain = parse_alone("application_name", value).map_err(|_| malformed())?;
            match (name, plain.get_application_name().unwrap_or_default()) {
                ("pgbouncer", _) | ("sslrootcert", "system") => {}
                ("sslrootcert", path) => authority = Some(read_authority(path)?),
                ("sslmode", mode @ ("verify-ca" | "verify-full")) => {
                    allows_any_name = mode == "verify-ca";
                    kept.extend(["sslmode=require", syntax.separator]);
                }
                // In a `key=value` string, the name could be a piece of an unquoted password.
                _ if is_url && parse_alone(name, value).is_err() => {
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
