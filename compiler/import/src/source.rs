//! The texts of a request, and places in them.

use std::borrow::Cow;

use crate::Request;

/// A byte of one of the [`Sources`]. File 0 is the script.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: usize,
    pub byte: usize,
}

impl From<usize> for Place {
    fn from(byte: usize) -> Self {
        Self { file: 0, byte }
    }
}

/// A file without its BOM, and with line feeds for CRLF.
pub struct Source<'a> {
    pub name: &'a str,
    pub text: Cow<'a, str>,
}

/// The script, and then the files that are given with it.
pub struct Sources<'a> {
    pub files: Vec<Source<'a>>,
}

impl<'a> Sources<'a> {
    pub fn new(request: &Request<'a>) -> Self {
        let tidy = |file: &crate::File<'a>| {
            let text = file.text.trim_start_matches('\u{feff}');
            let text = if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text.into() };
            Source { name: file.name, text }
        };
        Self { files: [&request.script].into_iter().chain(request.files).map(tidy).collect() }
    }

    pub fn script(&self) -> &str {
        &self.files[0].text
    }

    pub fn bytes(&self) -> usize {
        self.files.iter().map(|file| file.text.len()).sum()
    }

    /// The line and the column of each place, counted from 1. The places must be sorted, so one pass finds all.
    pub fn positions(&self, places: impl Iterator<Item = Place>) -> impl Iterator<Item = (u32, u32)> {
        let (mut at, mut position) = (Place::default(), (1, 1));
        places.map(move |place| {
            if place.file != at.file {
                (at, position) = (Place { file: place.file, byte: 0 }, (1, 1));
            }
            let text = self.files[place.file].text.as_bytes();
            let end = place.byte.min(text.len());
            for &byte in &text[at.byte..end] {
                position = match byte {
                    b'\n' => (position.0 + 1, 1),
                    0x80..0xc0 => position,
                    _ => (position.0, position.1 + 1),
                };
            }
            at.byte = end;
            position
        })
    }
}
