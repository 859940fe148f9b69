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
/// use repair_core::provider::{BoxFuture, Fault, Model, ModelError};
/// use repair_core::{Extractor, Reply, Request, Stop};
///
/// /// Stands for your client. It gives the text, and whether the token limit cut it off.
/// async fn chat(_system: &str, _turns: Vec<(&str, String)>, _max_tokens: u32) -> std::io::Result<(String, bool)> {
///     Ok(("[40]".into(), false))
/// }
///
/// struct Gateway;
///
/// impl Model for Gateway {
///     fn name(&self) -> &str {
///         "gateway/large"
///     }
///
///     fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Reply, ModelError>> {
///         Box::pin(async move {
///             let turns = request.turns.iter().map(|turn| (turn.role(), turn.text().into_owned()));
///             match chat(&request.system, turns.collect(), request.max_tokens).await {
///                 Ok((text, false)) => Ok(Reply::new(text)),
///                 Ok((text, true)) => Ok(Reply::new(text).with_stop(Stop::TokenCap)),
///                 // The kind of fault decides whether the call is tried again.
///                 Err(error) => Err(ModelError::new(Fault::Unavailable, error)),
///             }
///         })
///     }
/// }
///
/// #[tokio::main(flavor = "current_thread")]
/// async fn main() -> Result<(), Box<dyn std::error::Error>> {
///     let outcome = Extractor::new(Gateway).extract::<Vec<u32>>("one crate of 40 kg").await?;
///     assert_eq!(outcome.into_result()?.value, [40]);
///     Ok(())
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
