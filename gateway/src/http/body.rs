//! Reads what a caller sends, within limits of size and time.

use std::time::Duration;

use http_body_util::BodyExt;
use hyper::StatusCode;
use hyper::body::{Bytes, Incoming};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::reply::{Refused, refuse};
use crate::limits;

/// A caller who stalls must not keep the room that was set aside.
const SILENCE: Duration = Duration::from_secs(60);

static ROOM: Semaphore = Semaphore::const_new(limits::ARRIVING_BYTES);

pub async fn read(mut body: Incoming, limit: usize) -> Result<Bytes, Refused> {
    let (mut bytes, mut room) = (Vec::new(), ROOM.try_acquire_many(0).expect("it is never closed"));
    while let Some(chunk) = next_chunk(&mut body).await? {
        if bytes.len() + chunk.len() > limit {
            let limit = if limit < 1 << 20 { format!("{} KiB", limit >> 10) } else { format!("{} MiB", limit >> 20) };
            return Err(refuse(StatusCode::PAYLOAD_TOO_LARGE, format!("the request is larger than {limit}")));
        }
        let busy = |_| refuse(StatusCode::SERVICE_UNAVAILABLE, "too much is being sent at once: try again");
        room.merge(ROOM.try_acquire_many(chunk.len() as u32).map_err(busy)?);
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes.into())
}

pub async fn next_chunk(body: &mut Incoming) -> Result<Option<Bytes>, Refused> {
    match timeout(SILENCE, body.frame()).await {
        Ok(None) => Ok(None),
        Ok(Some(Ok(frame))) => Ok(Some(frame.into_data().unwrap_or_default())),
        _ => Err(refuse(StatusCode::BAD_REQUEST, "the request did not arrive whole")),
    }
}
