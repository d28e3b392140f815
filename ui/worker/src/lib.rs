//! The editor's second module, which `ui/assets/worker.js` runs in a web worker. It gives [`answers`] as JSON.

mod answers;
mod files;
mod joins;
mod reads;
mod scripts;
mod table;

use drover_compiler::{Checked, Document, Options, check};
use drover_preview::{Limits, NoteKind, Preview, Reason, Setup, Stop};
use js_sys::{Date, Map};
use serde::Serialize;
use wasm_bindgen::prelude::*;

/// The gaps that growing columns leave come on top.
const MEMORY: usize = 300_000_000;
/// What each Read is cut to where all rows would pass a limit.
const FEWER_LINES: usize = 100_000;

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

/// For each kind of file among `files`, a Read or the reason why there is none.
#[wasm_bindgen]
pub fn infer(files: Vec<web_sys::File>) -> String {
    json(&reads::find(&files))
}

/// The workflow for the script among `files`, the reason why there is none, or null if they are not scripts.
#[wasm_bindgen(js_name = importScript)]
pub fn import_script(files: Vec<web_sys::File>) -> String {
    json(&scripts::import(&files))
}

/// One state of a workflow and its samples.
#[wasm_bindgen]
pub struct Previewer {
    document: Document,
    checked: Checked,
    samples: Map,
    setup: Setup,
    preview: Preview,
}

#[wasm_bindgen]
impl Previewer {
    /// `samples` has a list of files under each node's name.
    #[wasm_bindgen(constructor)]
    pub fn new(workflow: &str, samples: Map) -> Result<Self, JsError> {
        let document = Document::parse(workflow)?;
        let checked = check(&document, &Options::default());
        // With one seed, an edit elsewhere leaves the rows of a Sample as they were.
        let setup = Setup { now: Date::now() as i64, seed: 0, limits: Limits { memory: MEMORY, ..Limits::default() } };
        let preview = Preview::new(&checked, setup, |source| files::of(source, &samples));
        Ok(Self { document, checked, samples, setup, preview })
    }

    pub fn count(&mut self, output: &str) -> String {
        json(&self.attempt(|preview| preview.count(output)).map(|count| self.summary(output, &count)))
    }

    pub fn rows(&mut self, output: &str) -> String {
        let rows = self.attempt(|preview| preview.rows(output));
        json(&rows.map(|rows| table::of(&rows, self.summary(output, &rows.count))))
    }
}

impl Previewer {
    fn attempt<T>(&mut self, compute: impl Fn(&mut Preview) -> Result<T, Stop>) -> Result<T, answers::Stop> {
        let mut outcome = compute(&mut self.preview);
        if outcome.as_ref().is_err_and(|stop| stop.reason == Reason::TooLarge) && self.setup.limits.lines.is_none() {
            self.setup.limits.lines = Some(FEWER_LINES);
            self.preview = Preview::new(&self.checked, self.setup, |source| files::of(source, &self.samples));
            outcome = compute(&mut self.preview);
        }
        outcome.map_err(|Stop { reason, node, message }| {
            let reason = match reason {
                Reason::Fails => answers::Reason::Fails,
                Reason::NoSample => answers::Reason::NoSample,
                Reason::Broken => answers::Reason::Broken,
                Reason::Unsupported | Reason::TooLarge => answers::Reason::Beyond,
            };
            answers::Stop { reason, node: node.into(), message: message.into() }
        })
    }

    fn summary(&self, output: &str, count: &drover_preview::Count) -> answers::Count {
        let node = self.document.root().get("nodes").get(output);
        answers::Count {
            rows: count.rows,
            is_cut: count.notes.iter().any(|note| note.kind == NoteKind::Cut),
            sides: count.join.map(|join| joins::changes(node, join, count.rows)).unwrap_or_default(),
        }
    }
}

fn json(answer: &impl Serialize) -> String {
    serde_json::to_string(answer).expect("Answers are plain data")
}
