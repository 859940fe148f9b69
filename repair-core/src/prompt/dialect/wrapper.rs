//! Decoders want an object at the root, so any other record travels as `{"extracted": record}`.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::json::Ordered;

pub(super) const KEY: &str = "extracted";

pub(super) fn wrap(root: Ordered) -> Ordered {
    object! {
        "type": "object",
        "properties": Ordered::object([(KEY, root)]),
        "required": Ordered::list([KEY]),
        "additionalProperties": false,
    }
}

/// The record in `text`, unless that is no wrapper: a server may ignore the constraint.
pub(crate) fn unwrap(text: &str) -> Option<&str> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Wrapper<'a> {
        #[serde(borrow)]
        extracted: &'a RawValue,
    }
    // serde would take a list of one for the struct.
    let object = Some(text).filter(|text| text.trim_start().starts_with('{'))?;
    let wrapper: Wrapper<'_> = serde_json::from_str(object).ok()?;
    Some(wrapper.extracted.get())
}
