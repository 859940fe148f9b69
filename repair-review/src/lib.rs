//! A web page on which people review the records that [`repair_core`] could not settle.
//!
//! It shows each dead letter's document beside a form made from your type, and hands what is
//! approved to your program.
//!
//! ```no_run
//! use repair_core::dead_letter::Jsonl;
//! use repair_core::review::{Review, Verdict};
//! # #[derive(repair_core::Extractable)] struct Invoice { total: f64 }
//! # async fn book(_: &str, _: Invoice) -> std::io::Result<()> { Ok(()) }
//! # async fn run() -> Result<(), Box<dyn std::error::Error>> {
//!
//! let review = Review::<Invoice>::open(Jsonl::open("dlq_events.jsonl")?, "review")?;
//! repair_review::serve(review, |delivery| async move {
//!     if let Verdict::Approved(invoice) = delivery.verdict {
//!         book(&delivery.decision.id, invoice).await?;
//!     }
//!     Ok(())
//! })
//! .await?;
//! # Ok(()) }
//! ```
//!
//! [`Page`] chooses the address, or mounts the page in your own axum app.

#![warn(missing_docs)]

mod api;
mod assets;
mod guard;
mod upkeep;
mod view;
mod wire;

use std::error::Error;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use axum::response::Redirect;
use axum::routing::get;
use axum::{Router, middleware};
use repair_core::review::{Delivery, Review};
use tokio::net::TcpListener;

pub use crate::api::Reviewer;
use crate::guard::AccessGuard;
use crate::upkeep::{HandOver, Upkeep};
use crate::view::DocumentViews;

const MIN_TOKEN_CHARS: usize = 16;

/// Serves the page on a free port of loopback, and prints its address on standard error.
///
/// It returns only if it cannot start. `hand_over` is as for [`Page::new`].
pub async fn serve<T, F>(
    review: Review<T>,
    hand_over: impl Fn(Delivery<T>) -> F + Send + Sync + 'static,
) -> io::Result<()>
where
    T: Send + 'static,
    F: Future<Output = Result<(), Box<dyn Error + Send + Sync>>> + Send + 'static,
{
    let page = Page::new(review, hand_over)?;
    page.serve((Ipv4Addr::LOCALHOST, 0)).await
}

/// The page for one [`Review`], to serve by itself or to mount.
///
/// ```no_run
/// # async fn run(review: repair_core::review::Review<String>) -> std::io::Result<()> {
/// let page = repair_review::Page::new(review, |delivery| async move {
///     println!("{:?}", delivery.verdict);
///     Ok(())
/// })?;
/// page.serve((std::net::Ipv4Addr::LOCALHOST, 8080)).await
/// # }
/// ```
pub struct Page<T> {
    review: Review<T>,
    hand_over: HandOver<T>,
    refresh_every: Duration,
    guard: AccessGuard,
    originals: Vec<PathBuf>,
}

impl<T: Send + 'static> Page<T> {
    /// A page with a random token, which fails only if the system gives no random numbers.
    ///
    /// While it is served, it [delivers](Review::deliver) each decision to `hand_over`. If that fails
    /// or panics, the page says so and tries again.
    pub fn new<F>(
        review: Review<T>,
        hand_over: impl Fn(Delivery<T>) -> F + Send + Sync + 'static,
    ) -> io::Result<Self>
    where
        F: Future<Output = Result<(), Box<dyn Error + Send + Sync>>> + Send + 'static,
    {
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(io::Error::other)?;
        Ok(Self {
            review,
            hand_over: Arc::new(move |delivery| Box::pin(hand_over(delivery))),
            refresh_every: Duration::from_secs(10),
            originals: Vec::new(),
            guard: AccessGuard {
                token: format!("{:032x}", u128::from_le_bytes(random)),
                hosts: Vec::new(),
            },
        })
    }

    /// Sets the token, so that the address outlasts a restart and is the same for every instance.
    ///
    /// It must be a secret of at least 16 ASCII letters, digits, `-` and `_`.
    pub fn token(mut self, token: impl Into<String>) -> io::Result<Self> {
        let token = token.into();
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        if token.len() < MIN_TOKEN_CHARS || !token.bytes().all(is_plain) {
            let rule = format!("a token has at least {MIN_TOKEN_CHARS} letters, digits, - and _");
            return Err(io::Error::new(io::ErrorKind::InvalidInput, rule));
        }
        self.guard.token = token;
        Ok(self)
    }

    /// Also answers under this name, such as `review.example.com` or `review.example.com:8443`.
    /// Otherwise only `localhost`, `127.0.0.1` and `[::1]` are let in.
    #[must_use]
    pub fn host(mut self, name: impl Into<String>) -> Self {
        self.guard.hosts.push(name.into());
        self
    }

    /// How often the store is read for new letters: by default every 10 seconds, and less often
    /// where reading is slow. Raise it for `Amqp` and `Sqs`, where a reading takes every letter.
    #[must_use]
    pub fn refresh_every(mut self, pause: Duration) -> Self {
        self.refresh_every = pause;
        self
    }

    /// Also looks below this folder for a file that its letter was too small to hold, as when it was
    /// read on another machine: see [`Original::load_below`](repair_core::Original::load_below).
    #[must_use]
    pub fn originals_in(mut self, folder: impl Into<PathBuf>) -> Self {
        self.originals.push(folder.into());
        self
    }

    /// Where the page is, below the place that it is mounted at: `/TOKEN/`.
    pub fn path(&self) -> String {
        format!("/{}/", self.guard.token)
    }

    /// The routes, to [nest](Router::nest) under any prefix.
    ///
    /// Until the router is dropped, tasks deliver decisions and look for new letters.
    ///
    /// # Panics
    ///
    /// Outside a tokio runtime.
    pub fn into_router<S: Clone + Send + Sync + 'static>(self) -> Router<S> {
        // Relative, since the prefix is not known.
        let to_folder = Redirect::temporary(&format!("./{}/", self.guard.token));
        let upkeep = Upkeep::start(&self.review, self.hand_over, self.refresh_every);
        let guard = middleware::from_fn_with_state(Arc::new(self.guard), guard::protect);
        let api = api::routes(self.review, upkeep, DocumentViews::new(self.originals));
        Router::new()
            .route("/", get(())) // So that the guard explains the missing token.
            .route("/{review_token}", get(to_folder))
            .merge(assets::routes("/{review_token}/"))
            .nest("/{review_token}/api", api)
            .route_layer(guard)
    }

    /// Serves the page at `address`, and prints where it is on standard error.
    ///
    /// It returns only if it cannot start. It speaks plain HTTP: beyond loopback, put TLS in front.
    pub async fn serve(self, address: impl Into<SocketAddr>) -> io::Result<()> {
        self.serve_on(TcpListener::bind(address.into()).await?)
            .await
    }

    /// [Serves](Self::serve) the page on a socket that you have bound.
    pub async fn serve_on(mut self, listener: TcpListener) -> io::Result<()> {
        let mut address = listener.local_addr()?;
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        self = self.host(address.to_string());
        eprintln!("The review page is at http://{address}{}", self.path());
        axum::serve(listener, self.into_router()).await
    }
}

// The token is a secret, so it is left out.
impl<T> fmt::Debug for Page<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Page")
            .field("review", &self.review)
            .field("hosts", &self.guard.hosts)
            .finish_non_exhaustive()
    }
}
