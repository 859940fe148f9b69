use repair_tests::server::{Received, Response};

use super::{Say, anthropic, gemini, has_bearer, require};

const LOCATION: &str = "projects/some-project/locations/us-east5";

pub fn claude(request: &Received, say: Say) -> Result<Response, String> {
    has_bearer(request)?;
    let mut body = request.json();
    let method = if body["stream"] == true {
        "streamRawPredict"
    } else {
        "rawPredict"
    };
    let path = format!("/v1/{LOCATION}/publishers/anthropic/models/claude-some-model:{method}");
    require(request.path == path, "no such path")?;
    require(body.get("model").is_none(), "the path names the model")?;
    let fields = body.as_object_mut().ok_or("not an object")?;
    let version = fields.remove("anthropic_version");
    require(version.is_some(), "anthropic_version is required")?;
    anthropic::message(request, &body, say)
}

pub fn gemini(request: &Received, say: Say) -> Result<Response, String> {
    has_bearer(request)?;
    let root = format!("/v1beta1/{LOCATION}/publishers/google");
    gemini::content(&root, request, say)
}
