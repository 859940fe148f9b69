//! An invoice with the arithmetic and the codes of the European norm EN 16931, all declared.

use repair_core::Extractable;
use serde::Serialize;

/// A European supplier's invoice.
#[derive(Debug, Extractable, Serialize)]
#[extract(check(net == sum(lines.amount) - sum(abs(allowances.amount)) + sum(charges.amount)))]
#[extract(check(all(
    taxes.basis
        == sum(lines.amount, when = lines.vat_rate == taxes.rate)
            - sum(abs(allowances.amount), when = allowances.vat_rate == taxes.rate)
            + sum(charges.amount, when = charges.vat_rate == taxes.rate)
)))]
#[extract(check(net == sum(taxes.basis)))]
#[extract(check(tax == sum(taxes.amount)))]
#[extract(check(gross == net + tax))]
#[extract(check(due == gross - prepaid.unwrap_or(0)))]
pub struct EuropeanInvoice {
    #[extract(grounded)]
    pub number: String,
    #[extract(format = "date", grounded)]
    pub issued: String,
    #[extract(format = "currency")]
    pub currency: String,
    pub seller: Seller,
    #[extract(length = 1..)]
    pub lines: Vec<Line>,
    /// Discounts on the whole invoice.
    pub allowances: Vec<Adjustment>,
    /// Shipping and other charges on the whole invoice.
    pub charges: Vec<Adjustment>,
    /// The VAT of each rate.
    #[extract(unique = rate)]
    pub taxes: Vec<Tax>,
    /// The total without VAT.
    #[extract(grounded)]
    pub net: f64,
    /// The VAT of all rates.
    pub tax: f64,
    /// The total with VAT.
    #[extract(grounded)]
    pub gross: f64,
    /// What has been paid already.
    pub prepaid: Option<f64>,
    /// What is left to pay.
    #[extract(grounded)]
    pub due: f64,
}

#[derive(Debug, Extractable, Serialize)]
pub struct Seller {
    #[extract(grounded)]
    pub name: String,
    #[extract(format = "country")]
    pub country: String,
    /// Without spaces.
    #[extract(grounded)]
    #[extract(when(country == "AT", regex = r"^ATU\d{8}$"))]
    #[extract(when(country == "BE", regex = r"^BE[01]\d{9}$"))]
    #[extract(when(country == "DE", regex = r"^DE\d{9}$"))]
    #[extract(when(country == "FR", regex = r"^FR[0-9A-Z]{2}\d{9}$"))]
    #[extract(when(country == "IT", regex = r"^IT\d{11}$"))]
    #[extract(when(country == "NL", regex = r"^NL\d{9}B\d{2}$"))]
    pub vat_id: Option<String>,
    #[extract(format = "iban", grounded)]
    pub iban: Option<String>,
}

// A price may be printed with fewer digits than were billed: 20 at 2.773 is 55.46, and shows 2.77.
#[derive(Debug, Extractable, Serialize)]
#[extract(check(
    amount == round(quantity * (price - discount.unwrap_or(0)) / price_per.unwrap_or(1), 2),
    tolerance = abs(amount) * 0.002
))]
pub struct Line {
    pub description: String,
    pub quantity: f64,
    /// Without VAT, and before the discount.
    pub price: f64,
    /// How many units the price is for, if not for one.
    #[extract(positive)]
    pub price_per: Option<f64>,
    /// The amount that is taken off the price.
    pub discount: Option<f64>,
    /// In percent.
    #[extract(range = 0..100)]
    pub vat_rate: f64,
    /// The line's total without VAT.
    #[extract(grounded)]
    pub amount: f64,
}

#[derive(Debug, Extractable, Serialize)]
pub struct Adjustment {
    pub reason: Option<String>,
    /// In percent.
    #[extract(range = 0..100)]
    pub vat_rate: f64,
    #[extract(grounded(abs))]
    pub amount: f64,
}

#[derive(Debug, Extractable, Serialize)]
#[extract(check(amount == round(basis * rate / 100, 2)))]
pub struct Tax {
    /// In percent.
    #[extract(range = 0..100)]
    pub rate: f64,
    /// The amount that is taxed at this rate.
    pub basis: f64,
    pub amount: f64,
}
