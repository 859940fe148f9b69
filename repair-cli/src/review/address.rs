//! Keeps the page at one address from one start to the next, so that an open tab can go on, and
//! send what was typed while the server was down.

use std::io::ErrorKind;
use std::net::IpAddr;
use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result};
use repair_review::Page;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::net::TcpListener;

use crate::files;
use crate::terminal::note;

const FILE: &str = "address.json";
const TOKEN_VARIABLE: &str = "REPAIR_REVIEW_TOKEN";

/// What cannot be read is made anew, since all that is lost with it is the old address.
#[derive(Default, Serialize, Deserialize)]
struct KeptAddress {
    version: u32,
    port: Option<u16>,
    token: Option<String>,
}

/// Gives the page its token, and binds its socket. What is not asked for is as it was the last time.
pub async fn bind(
    mut page: Page<Value>,
    folder: &Path,
    ip: IpAddr,
    port: Option<u16>,
) -> Result<(Page<Value>, TcpListener)> {
    let path = folder.join(FILE);
    let kept = fs::read(&path).ok();
    let kept = kept.and_then(|json| serde_json::from_slice(&json).ok());
    let mut kept: KeptAddress = kept.unwrap_or_default();

    if let Ok(token) = env::var(TOKEN_VARIABLE) {
        page = page.token(token).context(TOKEN_VARIABLE)?;
    } else if let Some(token) = &kept.token {
        page = (page.token(token)).with_context(|| path.display().to_string())?;
    } else {
        kept.token = Some(page.path().trim_matches('/').to_owned());
    }

    let listener = match TcpListener::bind((ip, port.or(kept.port).unwrap_or(0))).await {
        // As by another review of this folder, whose address must not be taken from it.
        Err(busy) if port.is_none() && busy.kind() == ErrorKind::AddrInUse => {
            note(format_args!(
                "warning: the last port is in use, so the address is a new one"
            ));
            TcpListener::bind((ip, 0)).await?
        }
        bound => {
            let listener = bound.context("cannot serve the page")?;
            kept.port = Some(listener.local_addr()?.port());
            listener
        }
    };
    kept.version = 1;
    files::write(&path, serde_json::to_vec(&kept)?)?;
    Ok((page, listener))
}
