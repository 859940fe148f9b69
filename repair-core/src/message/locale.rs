use serde::{Deserialize, Serialize};

/// The language and country whose spelling of numbers and dates a document follows.
///
/// ```
/// use repair_core::Locale;
///
/// assert_eq!(Locale::new("de_CH"), Locale::new("de-ch"));
/// assert_eq!(Locale::new("German"), None);
/// ```
// It is stored as its tag and looked up on use, so that a letter opens in a release that does not know its locale.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Locale(String);

impl Locale {
    /// The locale of a language and a country, such as `de-CH`, if the GNU C Library has it.
    ///
    /// A language alone is not enough, since `en-GB` and `en-US` disagree about `03/04/2025`.
    pub fn new(tag: &str) -> Option<Self> {
        let (language, country) = tag.split_once(['-', '_'])?;
        let (language, country) = (language.to_lowercase(), country.to_uppercase());
        let locale = Self(format!("{language}-{country}"));
        locale.data().map(|_| locale)
    }

    pub(crate) fn data(&self) -> Option<pure_rust_locales::Locale> {
        self.0.replace('-', "_").parse().ok()
    }
}
