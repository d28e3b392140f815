//! The files that the user has chosen for the paths of a workflow. They stay on disk until they are sent.

use std::collections::BTreeMap;

use drover_protocol::FILE_BYTES;
use leptos::prelude::*;
use web_sys::File;

use super::Editor;
use crate::browser::files;
use crate::browser::gateway::{self, Fault};
use crate::model::words::tf;

#[derive(Clone)]
struct Choice {
    file: File,
    /// The [`Editor::generation`] that it was made or confirmed for.
    generation: u32,
    /// What the gateway called it when it was last sent.
    id: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Uploads {
    editor: Editor,
    choices: RwSignal<BTreeMap<String, Choice>, LocalStorage>,
    /// The path that was last given a file.
    pub latest: RwSignal<String>,
}

impl Uploads {
    pub fn new(editor: Editor) -> Self {
        Self { editor, choices: RwSignal::new_local(BTreeMap::new()), latest: RwSignal::default() }
    }

    pub fn choose(self, path: &str, file: File) -> Result<(), String> {
        self.choices.write().remove(path);
        if file.size() > FILE_BYTES as f64 {
            return Err(tf("{file} is larger than {limit} MiB.", &[&file.name(), &(FILE_BYTES >> 20)]));
        }
        self.choices.write().insert(path.into(), Choice { file, generation: self.editor.generation.get(), id: None });
        self.latest.set(path.into());
        Ok(())
    }

    pub fn file(self, path: &str) -> Option<File> {
        Some(self.choices.read().get(path)?.file.clone())
    }

    /// Another workflow may mean another file by the same path, and must not get it unasked.
    pub fn is_for_open_workflow(self, path: &str) -> bool {
        self.choices.read().get(path).is_some_and(|choice| choice.generation == self.editor.generation.get())
    }

    /// Sends the file unless the gateway has it, and returns its id.
    pub async fn send(self, path: &str, generation: u32) -> Result<String, Fault> {
        let choice = self.choices.read_untracked().get(path).cloned();
        let choice = match choice {
            Some(choice) if files::is_unchanged(&choice.file).await => choice,
            _ => {
                self.choices.write().remove(path);
                return Err(Fault::Refused(tf(
                    "The file for {path} has changed or gone. Try again to choose it.",
                    &[&path],
                )));
            }
        };
        let id = gateway::upload(&choice.file, choice.id).await?;
        if let Some(current) = self.choices.write().get_mut(path).filter(|current| current.file == choice.file) {
            (current.id, current.generation) = (Some(id.clone()), generation);
        }
        Ok(id)
    }
}
