//! Amazon Bedrock, with an API key. A model is named by its id, its inference profile or an ARN.

use super::converse::{Converse, is_claude};
use super::{Cloud, KeyHeader, Service};
use crate::prompt::dialect::{Decoder, Dialect};

pub(super) const SERVICE: Service = Service {
    name: "bedrock",
    url_variable: "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
    own_host: ".amazonaws.com",
    cloud: Some(Cloud {
        region_variables: &["AWS_REGION", "AWS_DEFAULT_REGION"],
        project_variables: &[],
        url_in: |region| format!("https://bedrock-runtime.{region}.amazonaws.com"),
    }),
    key_variables: &[("AWS_BEARER_TOKEN_BEDROCK", KeyHeader::Bearer)],
    protocol: &Converse,
    decoder: |target| {
        if is_claude(target) {
            Dialect::Anthropic.decoder()
        } else {
            Decoder::PLAINEST
        }
    },
    ..Service::USUAL
};
