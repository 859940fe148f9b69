use std::pin::Pin;
use std::sync::Arc;

use super::ModelError;
use crate::message::Reply;
use crate::repair::Request;

/// The future that an object-safe trait's method returns: `Box::pin(async move { … })`.
pub type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// A language model. Implement it to bring your own client.
///
/// A method makes one call. The extractor repeats a call whose error
/// [is transient](ModelError::is_passing), so an implementation needs no retries.
///
/// ```
/// use repair_core::provider::{BoxFuture, Model, ModelError};
/// use repair_core::{Reply, Request};
///
/// struct Parrot;
///
/// impl Model for Parrot {
///     fn name(&self) -> &str {
///         "local/parrot"
///     }
///
///     fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Reply, ModelError>> {
///         Box::pin(async move { Ok(Reply::new(request.turns[0].text())) })
///     }
/// }
/// ```
pub trait Model: Send + Sync {
    /// `provider/model`, for traces and dead letters.
    fn name(&self) -> &str;

    /// Answers a request. A refusal or a cut-off answer is a [`Reply`] with that
    /// [`Stop`](crate::Stop), and no error.
    fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Reply, ModelError>>;

    /// Answers a request, and hands each piece of the text to `on_text` as it arrives.
    ///
    /// The pieces serve as a preview: only the returned reply is validated. By default there is one
    /// piece, the whole text.
    fn stream<'a>(
        &'a self,
        request: &'a Request,
        on_text: &'a mut (dyn FnMut(&str) + Send),
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move {
            let reply = self.complete(request).await?;
            on_text(&reply.text);
            Ok(reply)
        })
    }

    /// How many tokens a request and its reply may have together, if that is known. By default it
    /// is not. The first call may ask the server.
    fn context_window(&self) -> BoxFuture<'_, Option<u32>> {
        Box::pin(async { None })
    }

    /// Whether a reply may have its [`tokens`](Reply::tokens). Say no, and a run that depends on them
    /// is refused before any call is paid for.
    fn has_log_probabilities(&self) -> bool {
        true
    }

    /// The built-in client that this is, whose batch API can then be used.
    #[cfg(feature = "http")]
    #[doc(hidden)]
    fn as_client(&self) -> Option<&super::Client> {
        None
    }
}

macro_rules! forward_model {
    ($($pointer:ident),*) => {$(
        impl<M: Model + ?Sized> Model for $pointer<M> {
            fn name(&self) -> &str {
                (**self).name()
            }

            fn complete<'a>(
                &'a self,
                request: &'a Request,
            ) -> BoxFuture<'a, Result<Reply, ModelError>> {
                (**self).complete(request)
            }

            fn stream<'a>(
                &'a self,
                request: &'a Request,
                on_text: &'a mut (dyn FnMut(&str) + Send),
            ) -> BoxFuture<'a, Result<Reply, ModelError>> {
                (**self).stream(request, on_text)
            }

            fn context_window(&self) -> BoxFuture<'_, Option<u32>> {
                (**self).context_window()
            }

            fn has_log_probabilities(&self) -> bool {
                (**self).has_log_probabilities()
            }

            #[cfg(feature = "http")]
            fn as_client(&self) -> Option<&super::Client> {
                (**self).as_client()
            }
        }
    )*};
}

forward_model!(Box, Arc);
