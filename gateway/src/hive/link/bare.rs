//! The binary transport without SASL. No length comes before a message, so only its structure tells where it ends.

use anyhow::{Result, anyhow};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::super::extent::Extent;
use super::{Stream, check_size, other_protocol};

const FIRST_BYTE: u8 = 0x80;

pub async fn exchange(stream: &mut Stream, call: &[u8]) -> Result<Vec<u8>> {
    stream.write_all(call).await?;
    stream.flush().await?;
    let (mut answer, mut extent) = (vec![stream.read_u8().await?], Extent::default());
    match answer[0] {
        FIRST_BYTE => (),
        // SASL's words of refusal.
        3 | 4 => return Err(anyhow!("it uses SASL: remove auth=noSasl")),
        other => return Err(other_protocol(other)),
    }
    while !extent.is_whole(&answer).map_err(|error| anyhow!("its answer cannot be read: {}", error.0))? {
        check_size(answer.len())?;
        answer.reserve(1 << 13);
        if stream.read_buf(&mut answer).await? == 0 {
            return Err(std::io::Error::from(std::io::ErrorKind::UnexpectedEof).into());
        }
    }
    Ok(answer)
}
