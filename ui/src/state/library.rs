//! Opens, saves and autosaves workflows. Opening one never takes the place of another's draft.

use std::time::Duration;

use drover_compiler::{Diagnostic, Document, LoadError};
use leptos::prelude::*;
use leptos::{ev, task};

use super::{Dialog, Editor, Panel, Samples, Shell};
use crate::browser::storage::Storage;
use crate::browser::{address, files, gateway};
use crate::model::drafts::{self, Draft, Store};
use crate::model::examples;
use crate::model::fragment::Fragment;
use crate::model::words::{say, t, tf};

/// Which draft this tab is editing, so that a reload comes back to it.
const TAB_DRAFT_KEY: &str = "drover.tab-draft.1";
/// Set by `start.js`. The workflow that crashed the page would do so again if it opened by itself.
const TAB_CRASHED_KEY: &str = "drover.tab-crashed.1";
const AUTOSAVE_DELAY: Duration = Duration::from_millis(400);

#[derive(Clone, Copy)]
pub struct Library {
    editor: Editor,
    shell: Shell,
    samples: Samples,
    draft: StoredValue<Option<Draft>>,
    /// The workflow as it was opened or last saved to a file. Its source still has that much.
    on_file: StoredValue<Document>,
    /// The name of the file that it came from, which Save keeps.
    file_name: StoredValue<Option<String>>,
    pub autosave_failed: RwSignal<bool>,
}

impl Library {
    pub fn new(editor: Editor, shell: Shell, samples: Samples) -> Self {
        Self {
            editor,
            shell,
            samples,
            draft: StoredValue::default(),
            on_file: StoredValue::default(),
            file_name: StoredValue::default(),
            autosave_failed: RwSignal::new(false),
        }
    }

    /// Opens the link in the address, or else the last draft, or else the first example. Says if there was a link.
    pub fn start(self) -> bool {
        if Storage::Tab.get(TAB_CRASHED_KEY).is_none() {
            self.restore();
        }
        Storage::Tab.remove(TAB_CRASHED_KEY);
        self.watch();
        self.follow_address()
    }

    fn restore(self) {
        let of_this_tab = Storage::Tab.get(TAB_DRAFT_KEY).and_then(|id| drafts::load(&Storage::Shared, &id));
        let mut candidates = of_this_tab.into_iter().chain(drafts::list(&Storage::Shared));
        match candidates.find_map(|draft| Some((Document::parse(&draft.file).ok()?, draft))) {
            Some((document, draft)) => {
                self.editor.load(document);
                self.samples.load(&draft.id);
                self.keep(draft);
            }
            None => self.replace(Document::parse(examples::GREETING).unwrap_or_default()),
        }
    }

    fn watch(self) {
        Effect::new(move |pending: Option<Option<TimeoutHandle>>| {
            self.editor.document();
            self.samples.by_node.track();
            pending.flatten().inspect(|pending| pending.clear());
            set_timeout_with_handle(move || self.autosave(), AUTOSAVE_DELAY).ok()
        });
        window_event_listener(ev::hashchange, move |_| {
            self.follow_address();
        });
        window_event_listener(ev::pagehide, move |_| self.autosave());
        window_event_listener(ev::beforeunload, move |event| {
            if self.would_lose_work() {
                event.prevent_default();
            }
        });
    }

    fn follow_address(self) -> bool {
        let hash = address::take_fragment();
        let fragment = Fragment::parse(&hash);
        fragment.token.inspect(|token| gateway::keep_token(token));
        fragment.workflow.inspect(|link| self.open(t("the link"), Document::from_link(link))).is_some()
    }

    fn autosave(self) {
        let file = untrack(|| self.editor.document()).to_json();
        let known = self.draft.get_value();
        // Another tab may have changed or deleted the draft, so only the store itself can say that all is kept.
        let stored = known.as_ref().and_then(|known| drafts::load(&Storage::Shared, &known.id));
        let now = js_sys::Date::now() as u64;
        // A copy that was not edited here must not pass for newer than the other tab's work.
        let saved_at = known.as_ref().filter(|known| known.file == file).map_or(now, |known| known.saved_at);
        let fresh = Draft { id: format!("{now}-{}", (js_sys::Math::random() * 1e9) as u32), file, saved_at };
        let saved = match stored.filter(|stored| stored.file == fresh.file) {
            Some(unchanged) => Ok(unchanged),
            None => drafts::save(&Storage::Shared, known.as_ref(), fresh),
        };
        self.autosave_failed.set(saved.map(|draft| self.keep(draft)).is_err());
    }

    fn keep(self, draft: Draft) {
        Storage::Tab.set(TAB_DRAFT_KEY, &draft.id).ok();
        self.samples.save(&draft.id);
        self.draft.set_value(Some(draft));
    }

    fn is_edited(self) -> bool {
        untrack(|| self.editor.document()) != *self.on_file.read_value()
    }

    /// Autosaves, and says whether edits are still stored nowhere.
    fn would_lose_work(self) -> bool {
        self.autosave();
        self.autosave_failed.get_untracked() && self.is_edited()
    }

    /// Opens what was read from `source`, or says why that cannot be done.
    pub fn open(self, source: &str, read: Result<Document, LoadError>) {
        self.shell.close_dialog();
        match read {
            Err(cause) => {
                let cause = Diagnostic::from(cause);
                let [message, help] = [cause.message(), cause.help()].map(|text| say(&text));
                self.shell.complain(tf("Could not open {source}. {message} {help}", &[&source, &message, &help]));
            }
            Ok(document) if self.is_edited() && self.would_lose_work() => self.shell.show(Dialog::Unsaved(document)),
            Ok(document) => {
                self.shell.notice.set(None);
                if self.is_edited() {
                    self.shell.inform(t("The workflow that you were editing is kept under Open."));
                }
                self.replace(document);
            }
        }
    }

    pub fn open_file(self, file: web_sys::File) {
        task::spawn_local(async move {
            let Some(text) = files::read(&file).await else {
                self.shell.close_dialog();
                return self.shell.complain(tf("Could not open {file}. It is not UTF-8 text.", &[&file.name()]));
            };
            let before = self.editor.generation.get_untracked();
            self.open(&file.name(), Document::parse(&text));
            if self.editor.generation.get_untracked() != before {
                self.file_name.set_value(Some(file.name()));
            }
        });
    }

    /// Opens `document` whatever becomes of the workflow that is open.
    pub fn replace(self, document: Document) {
        self.draft.set_value(None);
        self.file_name.set_value(None);
        self.on_file.set_value(document.clone());
        self.samples.load_for(&document);
        self.editor.load(document);
        self.shell.panel.set(Panel::Script);
        self.shell.imported.set(None);
    }

    /// The drafts of other workflows than the open one.
    pub fn other_drafts(self) -> Vec<Draft> {
        self.autosave();
        let own = self.draft.get_value().map(|draft| draft.id);
        drafts::list(&Storage::Shared).into_iter().filter(|draft| Some(&draft.id) != own.as_ref()).collect()
    }

    /// A draft that does not open can still be rescued this way.
    pub fn download_draft(self, draft: &Draft) {
        self.download("draft.drover.json", &draft.file);
    }

    pub fn delete_draft(self, id: &str) {
        drafts::remove(&Storage::Shared, id);
        self.samples.forget(id);
    }

    pub fn save(self) {
        let document = self.editor.document();
        let name = self.file_name.get_value().unwrap_or_else(|| format!("{}.drover.json", self.stem()));
        if self.download(&name, &document.to_json()) {
            self.on_file.set_value(document);
        }
    }

    pub fn download_script(self) {
        if let Some(script) = self.editor.checked.read().script() {
            self.download_as(self.editor.target.get().extension, &script.text);
        }
    }

    /// Under the workflow's name.
    pub fn download_as(self, extension: &str, text: &str) {
        self.download(&format!("{}.{extension}", self.stem()), text);
    }

    fn download(self, name: &str, text: &str) -> bool {
        files::download(name, text).inspect_err(|_| self.shell.complain(t("The browser refused the download."))).is_ok()
    }

    fn stem(self) -> String {
        let name = self.editor.document().root().get("name").as_str().unwrap_or_default().to_lowercase();
        let words: Vec<_> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        if words.is_empty() { "workflow".into() } else { words.join("-") }
    }
}
