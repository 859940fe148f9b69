//! Strings, and the types that are parsed from one.

use std::borrow::Cow;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::rc::Rc;
use std::str::FromStr;
use std::sync::Arc;

use super::prelude::*;

macro_rules! strings {
    ($($ty:ty),+) => {$(
        leaf!($ty {
            kind: Kind::of(Family::Text),
            form: Form::Text,
            read: |json, at, reader| read_string(json, at, reader).map(Into::into),
            view: |value| View::Text(Cow::Borrowed(value)),
        });
    )+};
}

strings!(String, Box<str>, Rc<str>, Arc<str>, Cow<'static, str>);

leaf!(PathBuf {
    kind: Kind::of(Family::Text),
    form: Form::Text,
    read: |json, at, reader| read_string(json, at, reader).map(Into::into),
    view: |value| View::Text(value.to_string_lossy()),
});

leaf!(char {
    kind: Kind::of(Family::Text),
    form: Form::Char,
    read: |json, at, reader| read_parsed(
        json,
        at,
        reader,
        Code::Length,
        "must be exactly one character"
    ),
    view: |value| View::Text(value.to_string().into()),
});

leaf!(SocketAddr {
    kind: Kind::of(Family::Text),
    form: Form::Socket,
    read: |json, at, reader| read_parsed(
        json,
        at,
        reader,
        Code::Format,
        "must be an IP address and a port, as in 192.0.2.1:80"
    ),
    view: |value| View::Text(value.to_string().into()),
});

macro_rules! formatted {
    ($($ty:ty => $format:ident),+) => {$(
        leaf!($ty {
            kind: Kind::of(Family::Text),
            form: Form::Parsed(Format::$format),
            read: |json, at, reader| read_parsed(json, at, reader, Code::Format, Format::$format.expectation()),
            view: |value| View::Text(value.to_string().into()),
        });
    )+};
}

formatted!(IpAddr => Ip, Ipv4Addr => Ipv4, Ipv6Addr => Ipv6);
#[cfg(feature = "url")]
formatted!(url::Url => Uri);
#[cfg(feature = "uuid")]
formatted!(uuid::Uuid => Uuid);

impl Inspect for &'static str {
    fn view(&self) -> View<'_> {
        View::Text(Cow::Borrowed(self))
    }
}

#[inline]
fn read_string(json: Json<'_>, at: &Place<'_>, reader: &mut Reader<'_>) -> Read<String> {
    let Value::Text(text) = json.value() else {
        return Err(reader.mismatch(json, at, "must be a string"));
    };
    let mended =
        rules::moment_format(at).and_then(|format| rules::dated(text, format, json, at, reader));
    Ok(mended.unwrap_or_else(|| text.to_owned()))
}

fn read_parsed<T: FromStr>(
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    code: Code,
    expected: &'static str,
) -> Read<T> {
    match json.value() {
        Value::Text(text) => text
            .parse()
            .map_err(|_| reader.refuse(json, at, code, || expected)),
        _ => Err(reader.mismatch(json, at, expected)),
    }
}
