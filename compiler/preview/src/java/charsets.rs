//! Java's encodings. The web's take ISO-8859-1 and ASCII for windows-1252, so those two are apart.

use std::borrow::Cow;

use encoding_rs::Encoding;

use crate::stop::{Outcome, lacks};

#[derive(Clone, Copy)]
pub enum Charset {
    /// Each byte up to this one is its own code.
    Bytes(u8),
    Web(&'static Encoding),
    /// Big-endian, and written with a BOM.
    Utf16,
}

impl Charset {
    pub fn named(name: &str) -> Outcome<Self> {
        let web = |label: &str| Encoding::for_label_no_replacement(label.as_bytes()).map(Self::Web);
        let found = match name.to_ascii_uppercase().as_str() {
            "ISO-8859-1" | "ISO8859-1" | "ISO_8859_1" | "ISO8859_1" | "LATIN1" => Some(Self::Bytes(0xff)),
            "US-ASCII" | "ASCII" => Some(Self::Bytes(0x7f)),
            "UTF-16" => Some(Self::Utf16),
            "CP936" => web("gbk"),
            other => web(other),
        };
        found.ok_or_else(|| lacks(format_args!("the encoding {name}")))
    }

    /// Bytes that make no sense become U+FFFD. The flag tells whether there were any.
    pub fn decode(self, bytes: &[u8]) -> (Cow<'_, str>, bool) {
        match self {
            Self::Bytes(last) => {
                let text = bytes.iter().map(|&byte| if byte <= last { byte.into() } else { '\u{fffd}' }).collect();
                (Cow::Owned(text), bytes.iter().any(|byte| *byte > last))
            }
            Self::Web(encoding) => encoding.decode_without_bom_handling(bytes),
            Self::Utf16 if bytes.starts_with(&[0xff, 0xfe]) => encoding_rs::UTF_16LE.decode_with_bom_removal(bytes),
            Self::Utf16 => encoding_rs::UTF_16BE.decode_with_bom_removal(bytes),
        }
    }

    /// `None` if it lacks a character.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        let wide = |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order);
        match self {
            Self::Bytes(last) => text.chars().map(|c| u8::try_from(c).ok().filter(|byte| *byte <= last)).collect(),
            Self::Utf16 if text.is_empty() => Some(Vec::new()),
            Self::Utf16 => Some([0xfe, 0xff].into_iter().chain(wide(u16::to_be_bytes)).collect()),
            Self::Web(encoding) if encoding == encoding_rs::UTF_16BE => Some(wide(u16::to_be_bytes).collect()),
            Self::Web(encoding) if encoding == encoding_rs::UTF_16LE => Some(wide(u16::to_le_bytes).collect()),
            Self::Web(encoding) => {
                let (bytes, _, is_lossy) = encoding.encode(text);
                (!is_lossy).then(|| bytes.into())
            }
        }
    }
}
