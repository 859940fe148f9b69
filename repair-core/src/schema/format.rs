//! The kinds of string, and what each is called.

use serde::{Deserialize, Serialize};

use super::Family;

/// A kind of string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    Date,
    /// `HH:MM:SS`, with an optional fraction and offset.
    Time,
    /// RFC 3339. A date type needs the offset, and a string with this `format` may leave it out.
    DateTime,
    /// A time of day with no offset, which JSON Schema has no name for.
    LocalTime,
    /// A date and time with no offset, which JSON Schema has no name for.
    LocalDateTime,
    Email,
    Uri,
    Uuid,
    Ipv4,
    Ipv6,
    /// Either of the two.
    Ip,
    Iban,
    Isin,
    /// A code of ISO 4217.
    Currency,
    /// A two-letter code of ISO 3166.
    Country,
}

impl From<repair_grammar::Format> for Format {
    fn from(declared: repair_grammar::Format) -> Self {
        use repair_grammar::Format as Declared;
        match declared {
            Declared::Date => Self::Date,
            Declared::Time => Self::Time,
            Declared::DateTime => Self::DateTime,
            Declared::Email => Self::Email,
            Declared::Uri => Self::Uri,
            Declared::Uuid => Self::Uuid,
            Declared::Iban => Self::Iban,
            Declared::Isin => Self::Isin,
            Declared::Currency => Self::Currency,
            Declared::Country => Self::Country,
        }
    }
}

impl Format {
    /// Fingerprints hold these names, so they never change.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Date => "date",
            Self::Time => "time",
            Self::DateTime => "date-time",
            Self::LocalTime => "local-time",
            Self::LocalDateTime => "local-date-time",
            Self::Email => "email",
            Self::Uri => "uri",
            Self::Uuid => "uuid",
            Self::Ipv4 => "ipv4",
            Self::Ipv6 => "ipv6",
            Self::Ip => "ip",
            Self::Iban => "iban",
            Self::Isin => "isin",
            Self::Currency => "currency",
            Self::Country => "country",
        }
    }

    /// The format as an attribute names it. `None` for one that only a type can have.
    #[inline]
    pub(crate) fn declarable(self) -> Option<repair_grammar::Format> {
        use repair_grammar::Format as Declared;
        Some(match self {
            Self::Date => Declared::Date,
            Self::Time => Declared::Time,
            Self::DateTime => Declared::DateTime,
            Self::Email => Declared::Email,
            Self::Uri => Declared::Uri,
            Self::Uuid => Declared::Uuid,
            Self::Iban => Declared::Iban,
            Self::Isin => Declared::Isin,
            Self::Currency => Declared::Currency,
            Self::Country => Declared::Country,
            Self::LocalTime | Self::LocalDateTime | Self::Ipv4 | Self::Ipv6 | Self::Ip => {
                return None;
            }
        })
    }

    /// The name, where JSON Schema knows it and means the same by it.
    pub(crate) fn standard_name(self) -> Option<&'static str> {
        match self {
            Self::Date
            | Self::DateTime
            | Self::Email
            | Self::Uri
            | Self::Uuid
            | Self::Ipv4
            | Self::Ipv6 => Some(self.name()),
            // JSON Schema's `time` demands an offset, and it has no name for the others.
            Self::Time
            | Self::LocalTime
            | Self::LocalDateTime
            | Self::Ip
            | Self::Iban
            | Self::Isin
            | Self::Currency
            | Self::Country => None,
        }
    }

    /// Whether it is a date, a time or both.
    #[inline]
    pub(crate) fn is_moment(self) -> bool {
        matches!(
            self,
            Self::Date | Self::Time | Self::DateTime | Self::LocalTime | Self::LocalDateTime
        )
    }

    /// What a check compares a value of the format as.
    pub(crate) fn family(self) -> Family {
        match self {
            Self::Date => Family::Date,
            Self::Time | Self::LocalTime => Family::Time,
            Self::DateTime => Family::Instant,
            Self::LocalDateTime => Family::LocalDateTime,
            _ => Family::Text,
        }
    }

    /// What a string of the format looks like, as an issue says it.
    pub(crate) fn expectation(self) -> &'static str {
        match self {
            Self::Date => "must be a date as YYYY-MM-DD",
            Self::Time => "must be a time as HH:MM:SS",
            Self::DateTime => {
                "must be a date and time as YYYY-MM-DDTHH:MM:SS with Z or an offset ±HH:MM"
            }
            Self::LocalTime => "must be a time as HH:MM:SS with no offset",
            Self::LocalDateTime => "must be a date and time as YYYY-MM-DDTHH:MM:SS with no offset",
            Self::Email => "must be an email address",
            Self::Uri => "must be an absolute URI, with its scheme",
            Self::Uuid => "must be a UUID of 8-4-4-4-12 hexadecimal digits",
            Self::Ipv4 => "must be an IPv4 address",
            Self::Ipv6 => "must be an IPv6 address",
            Self::Ip => "must be an IP address",
            Self::Iban => {
                "must be an IBAN in capitals, copied exactly so that its check digits hold"
            }
            Self::Isin => {
                "must be an ISIN of 12 capitals and digits, copied exactly so that its check digit holds"
            }
            Self::Currency => "must be a currency's ISO 4217 code in capitals, such as EUR",
            Self::Country => "must be a country's two-letter ISO 3166 code in capitals, such as DE",
        }
    }

    /// The same, as a prompt says it.
    pub(super) fn note(self) -> &'static str {
        match self {
            Self::Date => "YYYY-MM-DD",
            Self::Time | Self::LocalTime => "HH:MM:SS",
            Self::DateTime => "YYYY-MM-DDTHH:MM:SS with Z or ±HH:MM",
            Self::LocalDateTime => "YYYY-MM-DDTHH:MM:SS",
            Self::Email => "email address",
            Self::Uri => "absolute URI",
            Self::Uuid => "UUID",
            Self::Ipv4 => "IPv4 address",
            Self::Ipv6 => "IPv6 address",
            Self::Ip => "IP address",
            Self::Iban => "IBAN",
            Self::Isin => "ISIN",
            Self::Currency => "ISO 4217 currency code",
            Self::Country => "two-letter ISO 3166 country code",
        }
    }
}
