//! The workflows of `examples/`, built into the page so that they open with no request.

/// For a first visit. It is named apart, so that the others can load later.
pub const GREETING: &str = FILES[0];

pub const FILES: &[&str] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));

#[cfg(test)]
mod tests {
    use drover_compiler::{Document, Options, check};

    #[test]
    fn examples_are_canonical_and_need_only_their_folder_and_a_date() {
        for &file in super::FILES {
            let document = Document::parse(file).unwrap();
            assert_eq!(document.to_json(), file);
            let checked = check(&document, &Options::default());
            assert_eq!(checked.diagnostics, []);
            assert!(checked.unbound.iter().all(|name| name == "examples" || name == Options::RUN_DATE));
        }
    }
}
