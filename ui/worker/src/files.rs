//! Where a source's rows come from: the user's sample, or the data of the examples.

use std::io::{self, BufReader, Read};

use drover_compiler::plan::Location;
use drover_preview::{File, Files, Source};
use js_sys::{Array, Map, Uint8Array};
use wasm_bindgen::JsCast;
use web_sys::{Blob, FileReaderSync};

use crate::answers::EXAMPLES;

const EXAMPLE_DATA: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/data.rs"));
/// Each read waits for the browser's own process, so few are better.
const CHUNK: usize = 4 << 20;

pub fn of(source: &Source, samples: &Map) -> Result<Files, String> {
    match samples.get(&source.node.into()).dyn_into::<Array>() {
        Ok(files) if files.length() == 0 => Err("This browser no longer has its sample".into()),
        Ok(files) => {
            let files = files.iter().map(|file| lazy(file.unchecked_into())).collect();
            Ok(Files { folder: String::new(), files, is_sample: true })
        }
        Err(_) => source.location.and_then(example).ok_or_else(|| "It has no sample".into()),
    }
}

fn lazy(file: web_sys::File) -> File {
    File::lazy(file.name(), move || Ok(Box::new(BufReader::with_capacity(CHUNK, Reader::new(&file, 0.0)))))
}

fn example(location: &Location) -> Option<Files> {
    let path = location.segments.join("/");
    let file = |&(name, bytes): &(&str, &'static [u8])| {
        let rest = name.strip_prefix(&path)?;
        let own = if rest.is_empty() { name.rsplit('/').next()? } else { rest.strip_prefix('/')? };
        Some(File::lazy(own, move || Ok(Box::new(bytes))))
    };
    let files = Vec::from_iter(EXAMPLE_DATA.iter().filter(|_| location.root == EXAMPLES).filter_map(file));
    (!files.is_empty()).then_some(Files { folder: String::new(), files, is_sample: false })
}

/// Takes a file piece by piece, so that it is never in memory as a whole.
pub struct Reader {
    blob: Blob,
    position: f64,
}

impl Reader {
    pub fn new(blob: &Blob, position: f64) -> Self {
        Self { blob: blob.clone(), position }
    }
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let piece = self.blob.slice_with_f64_and_f64(self.position, self.position + buffer.len() as f64);
        let bytes = piece.and_then(|piece| FileReaderSync::new()?.read_as_array_buffer(&piece));
        let bytes = Uint8Array::new(&bytes.map_err(|_| io::Error::other("it is a folder, or has changed"))?.into());
        let length = bytes.length() as usize;
        bytes.copy_to(&mut buffer[..length]);
        self.position += length as f64;
        Ok(length)
    }
}
