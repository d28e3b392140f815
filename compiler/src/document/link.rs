//! Share links: `#w1=` and the workflow's JSON, deflated, with zlib's checksum, in URL-safe base64.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

use crate::diagnostic::Problem;
use crate::limits;

const VERSION: u32 = 1;

pub fn pack(json: &str) -> String {
    format!("w{VERSION}={}", URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(json.as_bytes(), 9)))
}

pub fn unpack(link: &str) -> Result<String, Problem> {
    // Mail programs wrap long links.
    let fragment: String = link.rsplit('#').next().unwrap_or(link).split_whitespace().collect();
    let (version, payload) = fragment
        .strip_prefix('w')
        .and_then(|rest| rest.split_once('='))
        .and_then(|(version, payload)| Some((version.parse::<u32>().ok()?, payload)))
        .ok_or_else(Problem::not_a_link)?;
    if version > VERSION {
        return Err(Problem::newer_link());
    }
    let packed = URL_SAFE_NO_PAD.decode(payload).map_err(|_| Problem::damaged_link())?;
    let json = decompress_to_vec_zlib_with_limit(&packed, limits::FILE_BYTES).map_err(|fault| match fault.status {
        TINFLStatus::HasMoreOutput => Problem::file_too_large(limits::FILE_BYTES >> 20),
        _ => Problem::damaged_link(),
    })?;
    String::from_utf8(json).map_err(|_| Problem::damaged_link())
}
