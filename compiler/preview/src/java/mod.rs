//! What Hive leaves to Java's libraries, where Rust's behave otherwise.

pub mod charsets;
pub mod dates;
pub mod doubles;
pub mod json;
pub mod math;
pub mod printf;
pub mod regex;
pub mod url;

/// `String.trim`.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|c| c <= ' ')
}

/// `Character.isWhitespace`, within ASCII.
pub fn is_space(c: char) -> bool {
    matches!(c, '\t'..='\r' | '\u{1c}'..=' ')
}

/// Java counts and cuts text in these.
pub fn units(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

/// Half of a pair becomes a question mark.
pub fn from_units(units: impl IntoIterator<Item = u16>) -> String {
    char::decode_utf16(units).map(|c| c.unwrap_or('?')).collect()
}
