//! Azure OpenAI at its v1 address, where a model is named by its deployment.

use super::service::FallbackProtocol;
use super::{KeyHeader, Service, openai};
use crate::message::Part;
use crate::prompt::dialect::Dialect;

pub(super) const SERVICE: Service = Service {
    name: "azure",
    url_variable: "AZURE_OPENAI_ENDPOINT",
    version: "/openai/v1",
    own_host: ".azure.com",
    key_variables: &[
        ("AZURE_OPENAI_API_KEY", KeyHeader::Named("api-key")),
        ("AZURE_OPENAI_AD_TOKEN", KeyHeader::Bearer),
    ],
    protocol: &openai::Completions,
    fallback: Some(FallbackProtocol {
        // Azure's chat completions endpoint takes no files.
        is_needed_for: |request| {
            let mut parts = request.document.parts.iter();
            parts.any(|part| matches!(part, Part::Pdf { .. }))
        },
        ..openai::TO_RESPONSES
    }),
    decoder: |_| Dialect::OpenAi.decoder(),
    ..Service::USUAL
};
