//! What a client of a cloud needs besides a model's name: a region, a project, and a token that
//! is renewed.

use std::borrow::Cow;
use std::fmt::Display;
use std::sync::Arc;

use super::{Client, misconfigured};
use crate::provider::wire::KeyHeader;
use crate::provider::{BoxFuture, Fault, ModelError};

pub(super) type TokenSource =
    Arc<dyn Fn() -> BoxFuture<'static, Result<String, String>> + Send + Sync>;

impl Client {
    /// Sets the region of `bedrock` or `vertex`, as in `eu-central-1` or `global`. It decides the
    /// address, unless a [base URL](Self::base_url) is set.
    pub fn region(mut self, region: &str) -> Result<Self, ModelError> {
        self.set_region("the region", region)?;
        Ok(self)
    }

    /// Sets the Google Cloud project of `vertex`.
    pub fn project(mut self, project: &str) -> Result<Self, ModelError> {
        if !self.needs_project() {
            let provider = self.service.name;
            return Err(misconfigured(format!("{provider} takes no project")));
        }
        self.project = Some(project.trim().to_owned()).filter(|it| !it.is_empty());
        Ok(self)
    }

    /// Takes a bearer token from your function, in place of a key. This is for tokens that expire,
    /// as those of Vertex AI and Microsoft Entra do.
    ///
    /// The function runs before every call, so it should keep its token until that is about to
    /// expire, as the clouds' own libraries do. Its error is a transient [`Fault::Authentication`].
    /// Each token is guarded like a key.
    ///
    /// ```
    /// use repair_core::provider::Client;
    ///
    /// # async fn current_token() -> std::io::Result<String> { Ok("ya29.token".into()) }
    /// let client = Client::new("vertex/claude-sonnet-5-5")?
    ///     .project("acme-invoices")?
    ///     .region("europe-west1")?
    ///     .bearer_token(|| async { current_token().await });
    /// # Ok::<(), repair_core::provider::ModelError>(())
    /// ```
    #[must_use]
    pub fn bearer_token<F, E>(mut self, token: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<String, E>> + Send + 'static,
        E: Display,
    {
        self.token_source = Some(Arc::new(move || {
            let token = token();
            Box::pin(async move { token.await.map_err(|error| error.to_string()) })
        }));
        self
    }

    /// The client for one call, with the current token as its key.
    pub(super) async fn authorized(&self) -> Result<Cow<'_, Self>, ModelError> {
        let Some(source) = &self.token_source else {
            return Ok(Cow::Borrowed(self));
        };
        let limit = self.transport.timeout;
        let token = tokio::time::timeout(limit, source()).await;
        let token = token.unwrap_or_else(|_| Err(format!("none came in {limit:?}")));
        let token = token.map_err(|cause| {
            let message = format!("no bearer token for {}: {cause}", self.name);
            ModelError::new(Fault::Authentication, message).with_passing(true)
        })?;
        let mut client = self.clone();
        client.token_source = None;
        let transport = &mut client.transport;
        transport.set_key("the bearer token", KeyHeader::Bearer, &token)?;
        Ok(Cow::Owned(client))
    }

    /// `what` names the region in an error.
    pub(super) fn set_region(&mut self, what: &str, region: &str) -> Result<(), ModelError> {
        let (provider, region) = (self.service.name, region.trim());
        let no_cloud = || misconfigured(format!("{provider} takes no region"));
        let cloud = self.service.cloud.ok_or_else(no_cloud)?;
        // It becomes part of a host's name, so any other character could send the token elsewhere.
        let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
        if region.is_empty() || !region.bytes().all(is_allowed) {
            let problem = "may have only lower-case letters, digits and hyphens";
            return Err(misconfigured(format!("{what} {problem}")));
        }
        if !self.has_users_url {
            self.set_root(what, &(cloud.url_in)(region))?;
        }
        self.region = Some(region.to_owned());
        Ok(())
    }

    /// What the address lacks, if anything, and the variables that would give it.
    pub(super) fn missing_location(&self) -> Option<(&'static str, &'static [&'static str])> {
        let cloud = self.service.cloud?;
        if self.needs_project() && self.project.is_none() {
            return Some(("project", cloud.project_variables));
        }
        // A path that names the project names the region too.
        let needs_region = self.needs_project() || !self.has_users_url;
        (needs_region && self.region.is_none()).then_some(("region", cloud.region_variables))
    }

    fn needs_project(&self) -> bool {
        let cloud = self.service.cloud;
        cloud.is_some_and(|cloud| !cloud.project_variables.is_empty())
    }
}
