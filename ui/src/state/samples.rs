//! The open workflow's samples: how files become them, and how they stay with the draft.

use drover_compiler::{Document, Value, limits};
use ecow::EcoString;
use leptos::prelude::*;
use leptos::task;
use web_sys::File;

use super::{Editor, Library, Panel, Selection, Shell, Stage};
use crate::browser::files;
use crate::browser::samples::{self as database, Thread};
use crate::browser::storage::Storage;
use crate::model::answers::{Found, Note};
use crate::model::command::Command;
use crate::model::geometry::Point;
use crate::model::graph::Names;
use crate::model::samples::{self, ByNode, Orphans, Sample};
use crate::model::words::{say, t, tf};
use crate::model::{drafts, graph};

const MOST_FILES: usize = 200;
const NO_ROOM: &str = "This browser's storage is full or disabled, so a sample will be gone after a reload. \
    The workflow is saved apart from it. To make room, remove samples or delete drafts under Open.";

/// The error is for the user.
type Outcome = Result<(), String>;

#[derive(Clone, Copy)]
pub struct Samples {
    editor: Editor,
    shell: Shell,
    stage: Stage,
    pub by_node: RwSignal<ByNode>,
    /// The draft and its samples as this tab last read or wrote them.
    stored: StoredValue<(String, ByNode)>,
}

impl Samples {
    pub fn new(editor: Editor, shell: Shell, stage: Stage) -> Self {
        let by_node = RwSignal::new(ByNode::new());
        Effect::new(move |earlier: Option<(u32, Document, Orphans)>| {
            let (generation, after) = (editor.generation.get(), editor.logic.get());
            let Some((_, before, mut orphans)) = earlier.filter(|(same, ..)| *same == generation) else {
                return (generation, after, Orphans::default());
            };
            by_node.maybe_update(|samples| orphans.follow(samples, &before, &after));
            (generation, after, orphans)
        });
        Self { editor, shell, stage, by_node, stored: StoredValue::default() }
    }

    pub(super) fn load(self, draft: &str) {
        let samples = samples::load(&Storage::Shared, draft);
        self.stored.set_value((draft.into(), samples.clone()));
        self.by_node.set(samples);
    }

    /// A workflow that is opened goes on as the draft with the same text, if there is one.
    pub(super) fn load_for(self, document: &Document) {
        let file = document.to_json();
        let twin = drafts::list(&Storage::Shared).into_iter().find(|draft| draft.file == file);
        self.load(&twin.map(|draft| draft.id).unwrap_or_default());
    }

    /// Writes only what this tab has changed, since another may have given the same draft a sample.
    pub(super) fn save(self, draft: &str) {
        let (samples, (known, before)) = (self.by_node.get_untracked(), self.stored.get_value());
        if if known == draft { samples == before } else { samples.is_empty() } {
            return;
        }
        match samples::save(&Storage::Shared, draft, &samples) {
            Ok(()) => self.stored.set_value((draft.into(), samples)),
            Err(_) => self.shell.complain(t(NO_ROOM)),
        }
        self.store_files();
    }

    pub(super) fn forget(self, draft: &str) {
        samples::save(&Storage::Shared, draft, &ByNode::new()).ok();
        self.store_files();
    }

    /// Stores the files that some draft has, and deletes the rest.
    fn store_files(self) {
        let own = self.by_node.get_untracked();
        let has_own = !own.is_empty();
        let keys = own.into_values().chain(samples::all(&Storage::Shared)).filter_map(|sample| sample.key).collect();
        task::spawn_local(async move {
            if !database::keep_only(keys).await && has_own {
                self.shell.complain(t(NO_ROOM));
            }
        });
    }

    pub fn remove(self, node: &str) {
        self.by_node.write().remove(node);
    }

    pub fn dismiss_notes(self, node: &str) {
        self.by_node.write().get_mut(node).into_iter().for_each(|sample| sample.notes.clear());
    }

    /// Opens a workflow, and imports a script. Other files become the sample of `node`, or else new Reads near `at`.
    pub fn take(self, library: Library, mut files: Vec<File>, node: Option<EcoString>, at: Point) {
        if files.len() > MOST_FILES {
            return self.shell.complain(tf(
                "These are {count} files, and a sample has at most {most}.",
                &[&files.len(), &MOST_FILES],
            ));
        }
        // As Hadoop reads a folder: in the order of the names, and without marks such as `_SUCCESS`.
        files.sort_by_key(File::name);
        if files.iter().any(|file| !is_hidden(file)) {
            files.retain(|file| !is_hidden(file));
        }
        task::spawn_local(async move {
            match &files[..] {
                [] => {}
                [file] if is_workflow(file).await => library.open_file(file.clone()),
                _ => {
                    let thread = Thread::new();
                    let outcome = self.import_or_sample(&thread, &files, node, at).await;
                    thread.end("");
                    outcome.unwrap_or_else(|fault| self.shell.complain(fault));
                }
            }
        });
    }

    /// Only the worker can tell a script from rows.
    async fn import_or_sample(self, thread: &Thread, files: &[File], node: Option<EcoString>, at: Point) -> Outcome {
        let generation = self.editor.generation.get_untracked();
        self.shell.inform(t("Reading…"));
        let answer = thread.ask::<Value>("import", "", &files.to_vec().into()).await.map_err(|fault| say(&fault))?;
        if generation != self.editor.generation.get_untracked() {
            return Ok(());
        }
        self.shell.notice.set(None);
        if answer.is_null() {
            return self.sample(thread, files, node, at).await;
        }
        if let Some(refusal) = answer.get("Err").as_str() {
            return Err(tf("Could not import. {refusal}", &[&say(refusal)]));
        }
        self.shell.imported.set(Some(untrack(|| self.stage.import(answer.get("Ok").clone()))));
        self.shell.panel.set(Panel::Import);
        Ok(())
    }

    async fn sample(self, thread: &Thread, files: &[File], node: Option<EcoString>, at: Point) -> Outcome {
        let document = move || untrack(|| self.editor.document());
        if let Some(name) = node.as_ref().filter(|name| !samples::lacks_columns(graph::node(&document(), name))) {
            self.give(name.clone(), files.to_vec(), Vec::new());
            self.show([name.clone()].into());
            return Ok(());
        }
        let generation = self.editor.generation.get_untracked();
        self.shell.inform(t("Looking for columns…"));
        let answer = thread.ask::<Vec<Result<Found, String>>>("infer", "", &files.to_vec().into()).await;
        if generation != self.editor.generation.get_untracked() {
            return Ok(());
        }
        self.shell.notice.set(None);

        let mut document = document();
        let mut node = node.filter(|name| samples::lacks_columns(graph::node(&document, name)));
        let (mut commands, mut names, mut refusals) = (Vec::new(), Names::new(), Vec::new());
        for found in answer
            .map_err(|fault| say(&fault))?
            .into_iter()
            .filter_map(|found| found.map_err(|it| refusals.push(say(&it))).ok())
        {
            let (name, command) = match node.take() {
                Some(name) => (name.clone(), samples::complete_read(&document, &name, &found.node)),
                None => samples::add_read(&document, &found.name, found.node.clone(), at),
            };
            command.clone().apply(&mut document);
            commands.push(command);
            let has_no_place = graph::node(&document, &name).get("location") == found.node.get("location");
            let text = "Before a run, fill in `location`: a browser does not tell where a file lies.".into();
            let notes = has_no_place.then_some(Note { is_warning: true, text }).into_iter().chain(found.notes);
            self.give(name.clone(), found.files.iter().map(|&it| files[it].clone()).collect(), notes.collect());
            names.insert(name);
        }
        if !names.is_empty() {
            self.editor.apply(Command::Batch(commands));
            self.show(names);
        }
        match &refusals[..] {
            [] => Ok(()),
            [only] => Err(only.clone()),
            [first, ..] => Err(tf("{first} In all, {count} files were left out.", &[first, &refusals.len()])),
        }
    }

    pub(super) fn give(self, node: EcoString, files: Vec<File>, notes: Vec<Note>) {
        let key = (!files.is_empty()).then(|| format!("{}-{}", js_sys::Date::now(), js_sys::Math::random()));
        let label = match &files[..] {
            [] => String::new(),
            [file] => file.name(),
            [first, rest @ ..] => tf("{first} and {count} more", &[&first.name(), &rest.len()]),
        };
        key.iter().for_each(|key| database::hold(key, files.clone()));
        self.by_node.write().insert(node, Sample { key, label, notes });
        self.store_files();
    }

    fn show(self, names: Names) {
        self.editor.select(Selection::of(names));
        self.shell.panel.set(Panel::Rows);
    }
}

fn is_hidden(file: &File) -> bool {
    file.name().starts_with(['_', '.'])
}

/// One that is named so counts even if it is damaged, so that the user hears what is wrong with it.
async fn is_workflow(file: &File) -> bool {
    let name = file.name().to_lowercase();
    name.ends_with(".drover.json")
        || name.ends_with(".json")
            && file.size() <= limits::FILE_BYTES as f64
            && files::read(file).await.is_some_and(|text| Document::parse(&text).is_ok())
}
