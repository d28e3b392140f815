//! A file's lines, as Hadoop finds them.

use std::io::Read;

use drover_compiler::plan::Format;

use super::File;
use crate::session::ensure_room;
use crate::stop::Outcome;

const CHUNK: u64 = 128 << 10;

/// Hands on each line with its number from 1. Those above the first row do not count against `lines_left`. Gives
/// whether that sufficed.
pub fn each(
    file: &File,
    format: &Format,
    lines_left: &mut usize,
    mut take: impl FnMut(&[u8], u64) -> Outcome,
) -> Outcome<bool> {
    let (mut source, mut buffer, mut number) = (file.unpacked()?, Vec::new(), 0);
    let own_end = format.line_separator.as_deref().map(|end| memchr::memmem::Finder::new(end.as_bytes()));
    let above = u64::from(format.title_rows) + u64::from(format.header);
    loop {
        // A long line doubles the buffer, so that it is not searched over and over.
        let wanted = CHUNK.max(buffer.len() as u64);
        let is_last = source.by_ref().take(wanted).read_to_end(&mut buffer).map_err(|it| file.unreadable(it))? == 0;
        let mut rest = if number == 0 { buffer.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&buffer) } else { &buffer[..] };
        while !rest.is_empty() {
            let found = match &own_end {
                Some(end) => end.find(rest).map(|at| (at, end.needle().len())),
                None => memchr::memchr2(b'\n', b'\r', rest)
                    .filter(|at| is_last || rest[*at..] != *b"\r")
                    .map(|at| (at, 1 + usize::from(rest[at..].starts_with(b"\r\n")))),
            };
            let Some((end, skipped)) = found.or(is_last.then_some((rest.len(), 0))) else { break };
            number += 1;
            if number > above {
                let Some(fewer) = lines_left.checked_sub(1) else { return Ok(false) };
                *lines_left = fewer;
            }
            take(&rest[..end], number)?;
            rest = &rest[end + skipped..];
        }
        if is_last {
            return Ok(true);
        }
        ensure_room(rest.len())?;
        buffer.drain(..buffer.len() - rest.len());
    }
}
