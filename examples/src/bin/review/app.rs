//! An app of your own, with the page mounted in it.

use std::io;
use std::net::SocketAddr;

use axum::routing::get;
use axum::{Extension, Router};
use repair_review::{Page, Reviewer};
use tokio::net::TcpListener;

use crate::invoice::Invoice;

const PREFIX: &str = "/admin/review";

pub async fn serve(page: Page<Invoice>, name: String, address: SocketAddr) -> io::Result<()> {
    let listener = TcpListener::bind(address).await?;
    let (address, path) = (listener.local_addr()?, page.path());
    let app = Router::new()
        .route("/", get("The rest of the app."))
        .nest(PREFIX, page.into_router())
        // A real app takes the name from its session.
        .layer(Extension(Reviewer::new(name)));
    eprintln!("The review page is at http://{address}{PREFIX}{path}");
    axum::serve(listener, app).await
}
