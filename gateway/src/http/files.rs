//! Takes an upload to disk as it comes.

use drover_protocol::{Accepted, FILE_BYTES};
use hyper::StatusCode;
use hyper::body::{Body, Incoming};

use super::body::next_chunk;
use super::reply::{self, Refused, Reply, refuse};
use crate::jobs::Jobs;
use crate::people::Caller;
use crate::{audit, metrics};

pub async fn receive(jobs: &Jobs, caller: &Caller, mut body: Incoming) -> Result<Reply, Refused> {
    let bytes = body.size_hint().exact();
    let bytes = bytes.ok_or_else(|| refuse(StatusCode::LENGTH_REQUIRED, "an upload needs a Content-Length"))?;
    if bytes > FILE_BYTES {
        return Err(refuse(StatusCode::PAYLOAD_TOO_LARGE, format!("the file is larger than {} MiB", FILE_BYTES >> 20)));
    }
    if let Err(reason) = caller.admit_code("an upload") {
        while next_chunk(&mut body).await?.is_some() {}
        return Err(refuse(StatusCode::FORBIDDEN, reason));
    }
    let mut arrival = jobs.uploads.expect(caller, bytes);
    // After a failure the rest is read all the same, since a caller who is still sending would miss the refusal.
    while let Some(chunk) = next_chunk(&mut body).await? {
        jobs.touch();
        if let Ok(file) = &mut arrival
            && let Err(error) = file.write(&chunk).await
        {
            arrival = Err(error.into());
        }
    }
    match async { anyhow::Ok(arrival?.finish().await?) }.await {
        Ok(id) => {
            audit::record(caller, "upload", &[("file", &id)]);
            metrics::UPLOADED_BYTES.add(bytes as i64);
            Ok(reply::json(&Accepted { id }))
        }
        Err(error) => Err(refuse(StatusCode::SERVICE_UNAVAILABLE, format!("cannot store the file: {error:#}"))),
    }
}
