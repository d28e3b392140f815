//! What a JVM is asked to do: texts by key, which `Request.java` reads. Any character arrives as it is.

use std::path::Path;

#[derive(Clone, Default)]
pub struct Request(Vec<u8>);

impl Request {
    pub fn add(&mut self, key: &str, value: impl ToString) -> &mut Self {
        for text in [key, &value.to_string()] {
            self.0.extend((text.len() as u32).to_be_bytes().into_iter().chain(text.bytes()));
        }
        self
    }

    pub fn path(&mut self, key: &str, path: &Path) -> &mut Self {
        self.add(key, path.display())
    }

    pub fn all(&mut self, key: &str, values: impl IntoIterator<Item: ToString>) -> &mut Self {
        values.into_iter().fold(self, |request, value| request.add(key, value))
    }

    pub fn pairs(&mut self, key: &str, pairs: impl IntoIterator<Item = (impl ToString, impl ToString)>) -> &mut Self {
        pairs.into_iter().fold(self, |request, (name, value)| request.add(key, name).add(key, value))
    }

    /// An empty key ends it.
    pub fn bytes(&self) -> Vec<u8> {
        [&self.0[..], &[0; 4]].concat()
    }
}
