//! Sets a client up by its provider's usual environment variables.

use std::env;

use super::{Client, misconfigured};
use crate::provider::ModelError;
use crate::provider::wire::NeedsKey;

impl Client {
    /// A client for `provider/model`, set up by the provider's usual environment variables.
    ///
    /// | Provider | Key | Address |
    /// | --- | --- | --- |
    /// | `anthropic` | `ANTHROPIC_API_KEY` or `ANTHROPIC_AUTH_TOKEN` | `ANTHROPIC_BASE_URL` |
    /// | `openai`, `openai-responses` | `OPENAI_API_KEY`, optional if the address is set | `OPENAI_BASE_URL` |
    /// | `gemini` | `GOOGLE_API_KEY` or `GEMINI_API_KEY` | `GOOGLE_GEMINI_BASE_URL` |
    /// | `ollama` | `OLLAMA_API_KEY`, optional | `OLLAMA_HOST` |
    /// | `openrouter` | `OPENROUTER_API_KEY` | `OPENROUTER_BASE_URL` |
    /// | `azure` | `AZURE_OPENAI_API_KEY` or `AZURE_OPENAI_AD_TOKEN` | `AZURE_OPENAI_ENDPOINT` |
    /// | `bedrock` | `AWS_BEARER_TOKEN_BEDROCK` | `AWS_ENDPOINT_URL_BEDROCK_RUNTIME`, else by `AWS_REGION` or `AWS_DEFAULT_REGION` |
    /// | `vertex` | `CLOUDSDK_AUTH_ACCESS_TOKEN` or `GOOGLE_OAUTH_ACCESS_TOKEN` | `GOOGLE_VERTEX_BASE_URL`, or for Claude `ANTHROPIC_VERTEX_BASE_URL`, else by the region |
    ///
    /// `vertex` needs `GOOGLE_CLOUD_PROJECT` and `GOOGLE_CLOUD_LOCATION`, or
    /// `ANTHROPIC_VERTEX_PROJECT_ID` and `CLOUD_ML_REGION`, which come first for Claude.
    ///
    /// `ANTHROPIC_WORKSPACE_ID`, `OPENAI_ORG_ID`, `OPENAI_PROJECT_ID` and `GOOGLE_CLOUD_QUOTA_PROJECT`
    /// are sent as their headers. A blank variable counts as unset. Credentials are sought nowhere
    /// else: in no file, and at no metadata address.
    pub fn from_env(name: &str) -> Result<Self, ModelError> {
        let mut client = Self::new(name)?.with_address_from_env()?;
        let service = client.service;
        for (name, header) in service.header_variables {
            if let Some(value) = variable(name) {
                client = client.header(header, &value)?;
            }
        }
        let mut keys = service.key_variables.iter();
        let key = keys.find_map(|&(name, header)| Some((name, header, variable(name)?)));
        match (key, service.needs_key) {
            (Some((name, header, key)), _) => {
                client.transport.set_key(name, header, &key)?;
                client.key_variable = name;
            }
            (None, NeedsKey::Never) => {}
            (None, NeedsKey::AtOwnHost) if !client.target().is_at_own_host => {}
            (None, _) => {
                let names = service.key_variables.iter().map(|&(name, _)| name);
                return Err(client.unset("API key", &names.collect::<Vec<_>>()));
            }
        }
        Ok(client)
    }

    /// The variable to change if the key is refused: the one that [`from_env`](Self::from_env) took
    /// it from, or else the first that it looks at.
    #[must_use]
    pub fn key_variable(&self) -> &'static str {
        self.key_variable
    }

    /// The variables that decide where [`from_env`](Self::from_env) has requests go: a cloud's region
    /// and project, and the base URL.
    #[must_use]
    pub fn address_variables(&self) -> Vec<&'static str> {
        let clouds = self.service.cloud.iter();
        let lists = clouds.flat_map(|cloud| [cloud.region_variables, cloud.project_variables]);
        let names = lists.filter_map(|names| names.first().copied());
        names.chain([self.service.url_variable]).collect()
    }

    fn with_address_from_env(mut self) -> Result<Self, ModelError> {
        let service = self.service;
        if let Some(url) = variable(service.url_variable) {
            self.set_base_url(service.url_variable, &url)?;
        }
        if let Some(cloud) = service.cloud {
            if let Some((name, region)) = first_set(cloud.region_variables) {
                self.set_region(name, &region)?;
            }
            if let Some((_, project)) = first_set(cloud.project_variables) {
                self = self.project(&project)?;
            }
        }
        match self.missing_location() {
            Some((what, names)) => Err(self.unset(what, names)),
            None if self.transport.root().is_none() => {
                Err(self.unset("address", &[service.url_variable]))
            }
            None => Ok(self),
        }
    }

    fn unset(&self, what: &str, variables: &[&str]) -> ModelError {
        let (model, variables) = (&self.name, variables.join(" or "));
        misconfigured(format!("no {what} for {model}: set {variables}"))
    }
}

fn first_set(names: &[&'static str]) -> Option<(&'static str, String)> {
    names.iter().find_map(|&name| Some((name, variable(name)?)))
}

/// A blank variable counts as unset.
fn variable(name: &str) -> Option<String> {
    let value = env::var_os(name)?.to_string_lossy().into_owned();
    Some(value).filter(|value| !value.trim().is_empty())
}
