//! Who may ask, and what a browser may do with the answer.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

/// The page's own files and nothing else: no inline script or style, and no string as markup.
/// It frames itself only to show a PDF.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; frame-src 'self'; frame-ancestors 'self'; base-uri 'none'; \
    form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

const HEADERS: [(&str, &str); 5] = [
    ("content-security-policy", POLICY),
    ("cache-control", "no-store"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
];

pub(crate) struct AccessGuard {
    pub token: String,
    /// The names that the page is reached by, besides those of loopback.
    pub hosts: Vec<String>,
}

impl AccessGuard {
    fn admit(&self, request: &Request) -> Result<(), &'static str> {
        let header = |name| request.headers().get(name).map(HeaderValue::as_bytes);
        // HTTP/2 has the host in the address.
        let host = match header("host") {
            Some(host) => Authority::try_from(host).ok(),
            None => request.uri().authority().cloned(),
        };
        let host = host.filter(|host| self.is_named(host) || is_loopback(host));
        let host = host.ok_or("The review page is not served under this host name.")?;

        // A proxy may rewrite the host, and leaves the origin as the browser has it.
        let is_own =
            |origin| authority_of(origin).is_some_and(|it| it == host || self.is_named(&it));
        let is_foreign = header("origin").is_some_and(|origin| !is_own(origin))
            || matches!(header("sec-fetch-site"), Some(b"cross-site" | b"same-site"))
                && header("sec-fetch-dest") != Some(b"document");
        if is_foreign {
            return Err("The review page takes no requests from other origins.");
        }

        let token = request.uri().path().split('/').nth(1).unwrap_or_default();
        if token.as_bytes().ct_ne(self.token.as_bytes()).into() {
            return Err("Open the whole address that the program printed, with its token.");
        }
        Ok(())
    }

    fn is_named(&self, authority: &Authority) -> bool {
        let is_it = |name: &String| {
            name.eq_ignore_ascii_case(authority.host()) || authority == name.as_str()
        };
        self.hosts.iter().any(is_it)
    }
}

fn is_loopback(authority: &Authority) -> bool {
    LOOPBACK
        .iter()
        .any(|name| name.eq_ignore_ascii_case(authority.host()))
}

fn authority_of(origin: &[u8]) -> Option<Authority> {
    let rest = origin
        .strip_prefix(b"http://")
        .or_else(|| origin.strip_prefix(b"https://"))?;
    Authority::try_from(rest).ok()
}

pub(crate) async fn protect(
    State(guard): State<Arc<AccessGuard>>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = match guard.admit(&request) {
        Ok(()) => next.run(request).await,
        Err(why) => (StatusCode::FORBIDDEN, why).into_response(),
    };
    for (name, value) in HEADERS {
        let name = header::HeaderName::from_static(name);
        let value = HeaderValue::from_static(value);
        response.headers_mut().entry(name).or_insert(value);
    }
    response
}
