//! A queue's URL, with `sqs://` in place of `https://`.

use anyhow::{Result, ensure};
use aws_config::{BehaviorVersion, Region};
use repair_core::dead_letter::Sqs;

use super::url::ServerUrl;

/// Credentials and the endpoint are found as by the AWS command line.
pub async fn open(url: &ServerUrl) -> Result<Sqs> {
    let (place, options) = url.split()?;
    ensure!(
        !place.contains('@') && options.is_empty(),
        "an SQS URL takes no login and no options, which come from AWS's variables and files: \
         expected sqs://sqs.REGION.amazonaws.com/ACCOUNT/QUEUE"
    );
    let region = place.strip_prefix("sqs.").and_then(|it| it.split_once('.'));
    let loader = aws_config::defaults(BehaviorVersion::latest());
    let loader = match region {
        Some((region, _)) => loader.region(Region::new(region.to_owned())),
        None => loader,
    };
    let client = aws_sdk_sqs::Client::new(&loader.load().await);
    let store = Sqs::new(client, format!("https://{place}"));
    store.connect().await?;
    Ok(store)
}
