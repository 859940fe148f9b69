//! The page's files, which are compiled in.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;

macro_rules! files {
    ($($name:literal)+) => {
        &[$(($name, include_str!(concat!("../page/", $name)))),+]
    };
}

const FILES: &[(&str, &str)] = files! {
    "base.css" "form.css" "icon.svg" "index.html" "letter.css" "queue.css"
    "api.js" "controls.js" "conversation.js" "decisions.js" "dom.js" "draft.js" "editor.js"
    "form.js" "json.js" "keys.js" "letter.js" "main.js" "messages.js" "notes.js" "queue.js"
    "reviewer.js" "route.js" "shape.js" "source.js" "storage.js" "words.js"
};

pub(crate) fn routes<S: Clone + Send + Sync + 'static>(folder: &str) -> Router<S> {
    FILES.iter().fold(Router::new(), |router, &(name, text)| {
        let media_type = match name.rsplit('.').next() {
            Some("css") => "text/css; charset=utf-8",
            Some("js") => "text/javascript; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "text/html; charset=utf-8",
        };
        let path = format!("{folder}{}", name.trim_end_matches("index.html"));
        router.route(&path, get(([(CONTENT_TYPE, media_type)], text)))
    })
}
