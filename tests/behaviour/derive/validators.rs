use repair_core::{Extractable, Issue, Issues, Path};

use crate::derive::{NONE, complaint, faults, issues, listed};

fn has_check_digit(code: &str) -> Result<(), String> {
    // Slicing is safe here only because the regex has passed.
    if code[..1] == code[3..] {
        Ok(())
    } else {
        Err(format!("must end in {}", &code[..1]))
    }
}

#[derive(Debug, Extractable)]
#[extract(validate = Self::is_sorted)]
struct Parcel {
    #[extract(regex = r"^\d{4}$", validate = has_check_digit)]
    code: Option<String>,
    #[serde(default)]
    #[extract(each(length = 4, validate = has_check_digit))]
    earlier: Vec<String>,
    #[serde(default)]
    scans: Vec<u8>,
}

impl Parcel {
    fn is_sorted(&self) -> Result<(), Issues> {
        let late = (1..self.scans.len()).filter(|&index| self.scans[index] < self.scans[index - 1]);
        let issues = late.map(|index| {
            Issue::custom("must follow the scan before it").at(Path::from("scans").index(index))
        });
        issues.collect::<Issues>().into_result()
    }
}

#[test]
fn a_function_sees_through_option_and_only_values_that_passed() {
    assert_eq!(faults::<Parcel>(r#"{"code": null}"#), NONE);
    assert_eq!(faults::<Parcel>(r#"{"code": ""}"#), ["code regex_failed"]);
    assert_eq!(complaint::<Parcel>(r#"{"code": "1234"}"#), "must end in 1");
}

#[test]
fn a_function_in_each_reports_at_the_element() {
    assert_eq!(
        faults::<Parcel>(r#"{"earlier": ["1001", "1002"]}"#),
        ["earlier.1 custom"]
    );
}

#[test]
fn a_function_reports_below_its_own_path_and_points_at_the_value() {
    let reply = r#"[{"scans": [5, 3, 9, 7]}]"#;
    let found = issues::<Vec<Parcel>>(reply);
    assert_eq!(listed(&found), ["0.scans.1 custom", "0.scans.3 custom"]);
    let pointed: Vec<_> = found
        .iter()
        .map(|issue| (&reply[issue.span().unwrap()], issue.received()))
        .collect();
    assert_eq!(pointed, [("3", Some("3")), ("7", Some("7"))]);
}

#[test]
fn check_rules_runs_functions_too() {
    let parcel = |code: &str| Parcel {
        code: Some(code.into()),
        earlier: vec![],
        scans: vec![2, 1],
    };
    assert_eq!(
        listed(&parcel("1234").check_rules().unwrap_err()),
        ["code custom"]
    );
    assert_eq!(
        listed(&Some(parcel("1231")).check_rules().unwrap_err()),
        ["scans.1 custom"]
    );
}

#[test]
fn a_variant_has_its_own_function() {
    #[derive(Debug, Extractable)]
    #[serde(tag = "kind")]
    enum Contact {
        #[extract(validate = refuse)]
        Fax,
        Post,
    }
    fn refuse(contact: &Contact) -> Result<(), Issue> {
        Err(Issue::custom(format!("must not be {contact:?}")))
    }
    assert_eq!(
        faults::<Vec<Contact>>(r#"[{"kind": "Post"}, {"kind": "Fax"}]"#),
        ["1 custom"]
    );
}
