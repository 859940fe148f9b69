use axum::Router;
use axum::http::Request;
use axum::routing::get;
use repair_review::Page;
use serde_json::json;

use crate::{NOTE, Site, TOKEN, page_of, review_of, site_of};

async fn status(site: &Site, headers: &[(&str, &str)]) -> u16 {
    let request = Request::get(format!("/{TOKEN}/api/queue"));
    let request = (headers.iter()).fold(request, |it, (name, value)| it.header(*name, *value));
    site.send(request, "").await.status.as_u16()
}

#[tokio::test]
async fn everything_needs_the_whole_token() {
    let (site, _folder) = site_of(NOTE).await;
    let id = site.only_id().await;
    for path in ["", "main.js", "api/session", &format!("api/letter?id={id}")] {
        assert_eq!(site.visit(&format!("/{TOKEN}/{path}")).await.status, 200);
        for wrong in [&TOKEN[1..], &format!("{TOKEN}s"), &TOKEN.to_uppercase()] {
            let answer = site.visit(&format!("/{wrong}/{path}")).await;
            assert_eq!(answer.status, 403, "{wrong} {path}");
        }
    }
    for path in ["/", "/guess"] {
        let answer = site.visit(path).await;
        assert_eq!(answer.status, 403);
        assert!(!format!("{:?} {}", answer.headers, answer.text).contains(TOKEN));
    }
}

#[tokio::test]
async fn a_token_is_random_or_long_and_never_shown() {
    let (review, _folder) = review_of(NOTE).await;
    let page = || Page::new(review.clone(), |_| async { Ok(()) }).unwrap();
    assert_ne!(page().path(), page().path());
    assert_eq!(page().path().len(), 34);
    for weak in [
        "",
        "fifteen-letters",
        "sixteen/letters/",
        "{sixteen-letters}",
    ] {
        assert!(page().token(weak).is_err(), "{weak}");
    }
    assert!(!format!("{:?}", page().token(TOKEN).unwrap()).contains(TOKEN));
}

#[tokio::test]
async fn only_loopback_and_named_hosts_are_let_in() {
    let (review, _folder) = review_of(NOTE).await;
    let page = page_of(review).0.host("Desk.test").host("port.test:8443");
    let site = Site(page.into_router());
    let own = [
        "localhost",
        "127.0.0.1:80",
        "[::1]:9",
        "desk.test:1",
        "port.test:8443",
    ];
    for host in own {
        assert_eq!(status(&site, &[("host", host)]).await, 200, "{host}");
    }
    let others = [
        "other.test",
        "localhost.other.test",
        "a.desk.test",
        "port.test",
        "",
    ];
    for host in others {
        assert_eq!(status(&site, &[("host", host)]).await, 403, "{host}");
    }
    assert_eq!(status(&site, &[]).await, 403);
    let http2 = Request::get(format!("http://desk.test/{TOKEN}/"));
    assert_eq!(site.send(http2, "").await.status, 200);
}

#[tokio::test]
async fn other_origins_are_refused() {
    let (review, _folder) = review_of(NOTE).await;
    let site = Site(page_of(review).0.host("desk.test").into_router());
    let host = ("host", "localhost:7000");
    for (origin, expected) in [
        ("http://localhost:7000", 200),
        ("https://desk.test", 200),
        ("http://localhost:7001", 403),
        ("https://other.test", 403),
        ("null", 403),
    ] {
        let headers = [host, ("origin", origin)];
        assert_eq!(status(&site, &headers).await, expected, "{origin}");
    }
    // Another site may link to the page, and may not embed any of it.
    for (from, into, expected) in [
        ("same-origin", "image", 200),
        ("cross-site", "document", 200),
        ("cross-site", "image", 403),
        ("same-site", "iframe", 403),
    ] {
        let headers = [host, ("sec-fetch-site", from), ("sec-fetch-dest", into)];
        assert_eq!(status(&site, &headers).await, expected, "{from} {into}");
    }
}

#[tokio::test]
async fn a_refused_request_decides_nothing() {
    let (site, _folder) = site_of(NOTE).await;
    let body = json!({"id": site.only_id().await, "who": "clerk-1", "why": "spam"}).to_string();
    for (origin, media_type, expected, waiting) in [
        ("https://other.test", "application/json", 403, 1),
        ("http://localhost", "text/plain", 415, 1),
        ("http://localhost", "application/json", 200, 0),
    ] {
        let request = Request::post(format!("/{TOKEN}/api/reject"))
            .header("host", "localhost")
            .header("origin", origin)
            .header("content-type", media_type);
        assert_eq!(site.send(request, &body).await.status, expected);
        assert_eq!(
            site.get("queue").await.json()["progress"]["waiting"],
            waiting
        );
    }
}

#[tokio::test]
async fn every_answer_carries_the_policy() {
    let (site, _folder) = site_of(NOTE).await;
    for path in [
        "/",
        &format!("/{TOKEN}/"),
        &format!("/{TOKEN}/api/letter?id=x"),
    ] {
        let headers = site.visit(path).await.headers;
        let policy = headers["content-security-policy"].to_str().unwrap();
        assert!(policy.starts_with("default-src 'none'; script-src 'self';"));
        assert!(!policy.contains("unsafe") && !policy.contains('*'));
        assert_eq!(headers["x-content-type-options"], "nosniff");
        assert_eq!(headers["referrer-policy"], "no-referrer");
        assert_eq!(headers["cache-control"], "no-store");
    }
}

#[tokio::test]
async fn it_is_mounted_under_any_prefix_and_guards_only_itself() {
    let (review, _folder) = review_of(NOTE).await;
    let app = Router::new()
        .route("/health", get("fine"))
        .nest("/teams/{id}/review", page_of(review).0.into_router())
        .with_state(7_u8);
    let (site, base) = (Site(app), "/teams/4/review");
    let queue = site.visit(&format!("{base}/{TOKEN}/api/queue")).await;
    assert_eq!(queue.json()["progress"]["waiting"], 1);
    assert_eq!(site.visit(&format!("{base}/{TOKEN}/")).await.status, 200);
    assert_eq!(site.visit(&format!("{base}/guess/")).await.status, 403);
    let without_slash = site.visit(&format!("{base}/{TOKEN}")).await;
    assert_eq!(without_slash.headers["location"], format!("./{TOKEN}/"));

    let health = Request::get("/health").header("host", "other.test");
    let health = site.send(health, "").await;
    assert_eq!(health.text, "fine");
    assert!(!health.headers.contains_key("content-security-policy"));
}
