//! A record for trying one value of any kind against a source.

use repair_core::Extractable;

#[derive(Debug, Extractable)]
pub struct AnyValue {
    #[extract(grounded)]
    pub text: Option<String>,
    #[extract(grounded)]
    pub number: Option<f64>,
    #[extract(grounded, format = "date")]
    pub date: Option<String>,
}
