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
    "api.js" "icon.svg" "index.html" "main.js" "progress.js" "reviewer.js" "route.js" "storage.js"
    "undo.js"
    "document/attachments.js" "document/conversation.js" "document/flow.js" "document/marks.js"
    "document/pages.js" "document/picture.js" "document/text.js" "document/viewer.js"
    "form/controls.js" "form/cursor.js" "form/form.js" "form/labels.js" "form/members.js"
    "form/notes.js" "form/offers.js"
    "letter/claim.js" "letter/decisions.js" "letter/editor.js" "letter/filler.js" "letter/footer.js"
    "letter/load.js" "letter/state.js" "letter/view.js"
    "queue/facets.js" "queue/table.js" "queue/tally.js" "queue/view.js"
    "record/draft.js" "record/json.js" "record/outbox.js" "record/path.js" "record/shape.js"
    "styles/bar.css" "styles/base.css" "styles/document.css" "styles/form.css" "styles/letter.css"
    "styles/notes.css" "styles/queue.css"
    "ui/dialog.js" "ui/dom.js" "ui/keys.js" "ui/pointer.js" "ui/toast.js" "ui/visible.js"
    "ui/words.js"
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
