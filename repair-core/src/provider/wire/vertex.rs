//! Google's Vertex AI, which serves Claude and Gemini each in its maker's protocol.

use super::anthropic::{self, Addressee};
use super::gemini::{self, GenerateContent};
use super::{Cloud, Endpoint, KeyHeader, Protocol, ResponseReader, Service, WireRequest};
use crate::prompt::dialect::Dialect;

pub(super) const GEMINI_SERVICE: Service = Service {
    name: "vertex",
    url_variable: "GOOGLE_VERTEX_BASE_URL",
    version: "/v1beta1",
    own_host: ".googleapis.com",
    cloud: Some(Cloud {
        region_variables: &["GOOGLE_CLOUD_LOCATION", "CLOUD_ML_REGION"],
        project_variables: &["GOOGLE_CLOUD_PROJECT", "ANTHROPIC_VERTEX_PROJECT_ID"],
        url_in,
    }),
    // Google's SDKs read no token from a variable. These are gcloud's and Terraform's.
    key_variables: &[
        ("CLOUDSDK_AUTH_ACCESS_TOKEN", KeyHeader::Bearer),
        ("GOOGLE_OAUTH_ACCESS_TOKEN", KeyHeader::Bearer),
    ],
    header_variables: &[("GOOGLE_CLOUD_QUOTA_PROJECT", "x-goog-user-project")],
    protocol: &VertexGemini,
    decoder: |_| Dialect::Gemini.decoder(),
    vague_refusals: &[gemini::VAGUE_REFUSAL],
    ..Service::USUAL
};

pub(super) const CLAUDE_SERVICE: Service = Service {
    serves: |model| model.starts_with("claude"),
    url_variable: "ANTHROPIC_VERTEX_BASE_URL",
    version: "/v1",
    cloud: Some(Cloud {
        region_variables: &["CLOUD_ML_REGION", "GOOGLE_CLOUD_LOCATION"],
        project_variables: &["ANTHROPIC_VERTEX_PROJECT_ID", "GOOGLE_CLOUD_PROJECT"],
        url_in,
    }),
    protocol: &VertexClaude,
    decoder: |_| Dialect::Anthropic.decoder(),
    vague_refusals: &[],
    longest_silence: anthropic::SERVICE.longest_silence,
    ..GEMINI_SERVICE
};

/// What Anthropic's SDK sends here.
const ANTHROPIC_VERSION: &str = "2026-10-21";

fn url_in(region: &str) -> String {
    match region {
        "global" => "https://aiplatform.googleapis.com".to_owned(),
        "us" | "eu" => format!("https://aiplatform.{region}.rep.googleapis.com"),
        _ => format!("https://{region}-aiplatform.googleapis.com"),
    }
}

/// `endpoint` under the publisher's path in the user's project.
fn of_publisher(publisher: &str, call: &WireRequest<'_>, mut endpoint: Endpoint) -> Endpoint {
    let (project, region) = (call.target.project, call.target.region);
    let path = [
        ["projects", project.unwrap_or_default()],
        ["locations", region.unwrap_or_default()],
        ["publishers", publisher],
    ];
    let path = path.into_iter().flatten().map(str::to_owned);
    endpoint.segments.splice(..0, path);
    endpoint
}

struct VertexGemini;

impl Protocol for VertexGemini {
    fn name(&self) -> &'static str {
        GenerateContent.name()
    }

    fn endpoint(&self, call: &WireRequest<'_>) -> Endpoint {
        of_publisher("google", call, GenerateContent.endpoint(call))
    }

    fn body(&self, call: &WireRequest<'_>) -> serde_json::Result<String> {
        GenerateContent.body(call)
    }

    fn reader(&self, call: &WireRequest<'_>) -> Box<dyn ResponseReader> {
        GenerateContent.reader(call)
    }
}

struct VertexClaude;

impl Protocol for VertexClaude {
    fn name(&self) -> &'static str {
        anthropic::Messages.name()
    }

    fn endpoint(&self, call: &WireRequest<'_>) -> Endpoint {
        let method = if call.is_streamed {
            "streamRawPredict"
        } else {
            "rawPredict"
        };
        let model = format!("{}:{method}", call.target.model);
        of_publisher("anthropic", call, Endpoint::new(["models", &model]))
    }

    fn body(&self, call: &WireRequest<'_>) -> serde_json::Result<String> {
        anthropic::body(call, Addressee::AnthropicVersion(ANTHROPIC_VERSION))
    }

    fn reader(&self, call: &WireRequest<'_>) -> Box<dyn ResponseReader> {
        anthropic::Messages.reader(call)
    }

    fn has_log_probabilities(&self) -> bool {
        false
    }
}
