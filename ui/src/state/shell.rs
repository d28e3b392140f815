//! What stands around the workflow: the open dialog, the panel in front, and the latest notice.

use std::sync::Arc;
use std::time::Duration;

use drover_compiler::Document;
use drover_compiler::catalog::Drift;
use drover_protocol::Job;
use ecow::EcoString;
use leptos::prelude::*;

use super::Values;
use crate::browser::gateway::Fault;
use crate::model::import::Report;
use crate::model::insertion::Site;

#[derive(Clone, PartialEq)]
pub enum Dialog {
    Open,
    Share,
    Add(Site),
    Find,
    Keys,
    History,
    /// This workflow would replace one that is stored nowhere.
    Unsaved(Document),
    Connect(Fault, Task),
    /// With the values that the gateway offers.
    Parameters(Values),
    /// For the job that is about to be sent.
    Files(Job, Task),
    /// The same, with how its tables differ from the metastore's.
    Drift(Job, Arc<[Drift]>),
}

/// What goes on once a dialog has its answer.
#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    Run,
    Build,
    History,
    /// The catalog, a sample or a plan.
    Look,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Panel {
    Script,
    Rows,
    Run,
    Catalog,
    Plan,
    Import,
}

#[derive(Clone, PartialEq)]
pub struct Notice {
    pub text: String,
    pub is_error: bool,
}

#[derive(Clone, Copy)]
pub struct Shell {
    pub dialog: RwSignal<Option<Dialog>>,
    pub panel: RwSignal<Panel>,
    pub notice: RwSignal<Option<Notice>>,
    /// While the code editor is open, its file. For one that the node lacks, it shows the mapper's.
    pub source: RwSignal<Option<EcoString>>,
    /// Of the last import into the open workflow.
    pub imported: RwSignal<Option<Report>>,
    /// Counts the changes of language.
    pub switches: RwSignal<u32>,
}

impl Shell {
    pub fn new() -> Self {
        Self {
            dialog: RwSignal::new(None),
            panel: RwSignal::new(Panel::Script),
            notice: RwSignal::new(None),
            source: RwSignal::new(None),
            imported: RwSignal::new(None),
            switches: RwSignal::new(0),
        }
    }

    pub fn show(self, dialog: Dialog) {
        self.dialog.set(Some(dialog));
    }

    pub fn close_dialog(self) {
        self.dialog.set(None);
    }

    /// Says something that goes away by itself.
    pub fn inform(self, text: impl Into<String>) {
        let notice = Some(Notice { text: text.into(), is_error: false });
        self.notice.set(notice.clone());
        let expire = move || self.notice.update(|shown| drop(shown.take_if(|shown| Some(&*shown) == notice.as_ref())));
        set_timeout(expire, Duration::from_secs(5));
    }

    /// Says something that stays until it is dismissed.
    pub fn complain(self, text: impl Into<String>) {
        self.notice.set(Some(Notice { text: text.into(), is_error: true }));
    }
}
