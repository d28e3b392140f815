//! The rows of the open workflow. The worker gets one question at a time, so that no outdated ones queue up there.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use ecow::EcoString;
use leptos::prelude::*;
use leptos::task;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsValue;

use super::{Editor, Panel, Samples, Selection, Shell};
use crate::browser::samples::{Thread, files_of};
use crate::model::answers::{Count, Reason, Stop, Table};
use crate::model::graph::{self, Outlet};
use crate::model::{placement, samples};

const PAUSE: Duration = Duration::from_millis(250);
/// How long the worker may go on with an outdated question before another takes its place.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub struct Preview {
    editor: Editor,
    shell: Shell,
    /// Of each node's files.
    keys: Memo<Vec<(EcoString, String)>>,
    work: StoredValue<Work, LocalStorage>,
    /// Whether any node has rows to start from. Until then the worker is not loaded.
    pub is_on: Memo<bool>,
    /// From an edit until all answers are in.
    pub is_stale: RwSignal<bool>,
    pub counts: RwSignal<BTreeMap<Outlet, Result<Count, Stop>>>,
    /// The output that the user has picked among those of a node.
    pub picked: RwSignal<Option<Outlet>>,
    /// What the Rows tab is for.
    pub outlet: Memo<Option<Outlet>>,
    pub table: RwSignal<Option<(Outlet, Result<Table, Stop>)>>,
}

#[derive(Default)]
struct Work {
    thread: Option<Thread>,
    is_running: bool,
    /// Counts the changes of the workflow and its samples.
    edition: u32,
    /// The last edition that was left alone for a moment.
    settled: u32,
    /// The edition that the worker has.
    opened: Option<u32>,
    /// The next one is last.
    uncounted: Vec<Outlet>,
    /// Whose rows have been asked for in this edition.
    shown: Option<Outlet>,
}

enum Question {
    Rows(Outlet),
    Count(Outlet),
}

impl Preview {
    pub fn new(editor: Editor, shell: Shell, samples: Samples) -> Self {
        let keys = Memo::new(move |_| {
            Vec::from_iter(samples.by_node.read().iter().filter_map(|(node, it)| Some((node.clone(), it.key.clone()?))))
        });
        let is_on = Memo::new(move |_| {
            !keys.read().is_empty() || editor.logic.read().nodes().iter().any(|(_, it)| samples::reads_example_data(it))
        });
        let picked = RwSignal::new(None::<Outlet>);
        let outlet = Memo::new(move |_| match editor.selection.get() {
            Selection::Node(name) => {
                let all = Vec::from_iter(graph::outlets(&name, graph::node(&editor.logic.read(), &name)));
                picked.get().filter(|picked| all.contains(picked)).or(all.into_iter().next())
            }
            Selection::Wire(wire) if wire.port != graph::Port::After => Some(wire.from),
            _ => None,
        });
        let (is_stale, counts, table) = (RwSignal::new(false), RwSignal::default(), RwSignal::new(None));
        let work = StoredValue::new_local(Work::default());
        Self { editor, shell, keys, work, is_on, is_stale, counts, picked, outlet, table }
    }

    pub fn watch(self) {
        Effect::new(move |earlier: Option<(u32, Option<TimeoutHandle>)>| {
            self.editor.logic.track();
            self.keys.track();
            let (generation, is_on) = (self.editor.generation.get(), self.is_on.get());
            self.work.write_value().edition += 1;
            earlier.and_then(|(_, timer)| timer).inspect(|timer| timer.clear());
            if !is_on || earlier.is_some_and(|(same, _)| same != generation) {
                self.counts.maybe_update(|counts| !std::mem::take(counts).is_empty());
                self.table.set(None);
            }
            if !is_on {
                self.end_thread();
            }
            self.is_stale.maybe_update(|is_stale| std::mem::replace(is_stale, is_on) != is_on);
            (generation, is_on.then(|| set_timeout_with_handle(move || self.settle(), PAUSE).ok()).flatten())
        });
        Effect::new(move || {
            self.outlet.track();
            self.shell.panel.track();
            self.run();
        });
    }

    fn settle(self) {
        let logic = self.editor.logic.get_untracked();
        let downstream_first = placement::ranks(&logic).0.into_iter().rev().map(|index| &logic.nodes()[index]);
        let uncounted = Vec::from_iter(downstream_first.flat_map(|(name, node)| graph::outlets(name, node)));
        let all = BTreeSet::from_iter(&uncounted);
        self.counts.write().retain(|outlet, _| all.contains(outlet));
        let edition = self.work.read_value().edition;
        self.work.update_value(|work| (work.settled, work.uncounted, work.shown) = (edition, uncounted, None));
        let end_if_behind = move || {
            if self.work.with_value(|work| work.is_running && work.opened.is_some_and(|opened| opened < edition)) {
                self.end_thread();
            }
        };
        set_timeout(end_if_behind, GRACE);
        self.run();
    }

    fn end_thread(self) {
        let mut work = self.work.write_value();
        work.opened = None;
        work.thread.take().inspect(|thread| thread.end(""));
    }

    fn run(self) {
        if std::mem::replace(&mut self.work.write_value().is_running, true) {
            return;
        }
        task::spawn_local(async move {
            while let Some(question) = self.next_question() {
                match question {
                    Question::Rows(outlet) => {
                        let Some(table) = self.ask("rows", &outlet).await else { continue };
                        let fresh = Some((outlet, table));
                        self.table.maybe_update(|shown| std::mem::replace(shown, fresh) != *shown);
                    }
                    Question::Count(outlet) => {
                        let Some(count) = self.ask("count", &outlet).await else { continue };
                        self.counts.maybe_update(|counts| counts.insert(outlet, count.clone()) != Some(count));
                    }
                }
            }
            self.work.write_value().is_running = false;
            if self.work.with_value(|work| work.settled == work.edition) {
                self.is_stale.set(false);
            }
        });
    }

    fn next_question(self) -> Option<Question> {
        let wanted = self.outlet.get_untracked().filter(|_| self.shell.panel.get_untracked() == Panel::Rows);
        let mut work = self.work.write_value();
        if work.settled != work.edition || work.edition == 0 {
            return None;
        }
        match wanted.filter(|wanted| work.shown.as_ref() != Some(wanted)) {
            Some(wanted) => Some(Question::Rows(work.shown.insert(wanted).clone())),
            None => work.uncounted.pop().map(Question::Count),
        }
    }

    /// `None` if the workflow has changed meanwhile.
    async fn ask<T: DeserializeOwned>(self, call: &str, outlet: &Outlet) -> Option<Result<T, Stop>> {
        let edition = self.work.read_value().edition;
        let answer = match self.open(edition).await {
            Ok(thread) => thread.ask(call, &outlet.to_string(), &JsValue::NULL).await,
            Err(fault) => Err(fault),
        };
        let is_current = self.work.read_value().edition == edition;
        let answer = answer.unwrap_or_else(|message| {
            let stop = Stop { reason: Reason::Beyond, node: outlet.node.to_string(), message };
            if is_current {
                self.give_up_after(&stop);
            }
            self.end_thread();
            Err(stop)
        });
        is_current.then_some(answer)
    }

    /// The worker, once it has this edition.
    async fn open(self, edition: u32) -> Result<Thread, String> {
        let thread = self.work.write_value().thread.get_or_insert_with(Thread::new).clone();
        if self.work.read_value().opened != Some(edition) {
            self.work.write_value().opened = None;
            let (workflow, keys) = (self.editor.logic.read_untracked().to_json(), self.keys.get_untracked());
            let files = files_of(keys.iter().map(|(node, key)| (node.as_str(), key.as_str()))).await;
            thread.ask::<()>("open", &workflow, &files).await?;
            self.work.write_value().opened = Some(edition);
        }
        Ok(thread)
    }

    /// What has ended the worker would do so again for each later node, or for all if it never got the workflow.
    fn give_up_after(self, stop: &Stop) {
        let later = graph::downstream(&self.editor.logic.read_untracked(), &stop.node.as_str().into());
        let mut work = self.work.write_value();
        let is_all = work.opened.is_none();
        let lost = work.uncounted.extract_if(.., |outlet| is_all || later.contains(&outlet.node));
        self.counts.write().extend(lost.map(|outlet| (outlet, Err(stop.clone()))));
    }
}
