//! Browsing the cluster's tables and folders, and making Reads of them. Nothing is asked until the user looks.

use std::sync::OnceLock;

use drover_compiler::catalog::{NewRead, Way, read_at, read_of};
use drover_compiler::plan::Engine;
use drover_protocol::catalog::{Answer, Entry, Kind, Table};
use ecow::EcoString;
use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::looker::Looker;
use super::{Editor, Samples, Selection, Shell, Stage};
use crate::browser::catalog::{ask, describe};
use crate::browser::gateway::Fault;
use crate::model::answers::Note;
use crate::model::geometry::Point;
use crate::model::words::{say, t, tf};
use crate::model::{catalog, graph, samples};

/// Typing, and an arrow key that is held, ask only once they pause.
const PAUSE_MS: u32 = 150;

#[derive(Clone, PartialEq)]
pub enum Listing {
    Loading(String),
    Failed(Fault),
    /// With their number in all.
    Found(Vec<Entry>, usize),
}

#[derive(Clone, Copy)]
pub struct Catalog {
    editor: Editor,
    shell: Shell,
    stage: Stage,
    samples: Samples,
    pub looker: Looker,
    pub typed: RwSignal<String>,
    pub listing: RwSignal<Listing>,
    /// The entry that the keys act on.
    pub current: RwSignal<usize>,
    /// The table that is current, or whose partitions are listed.
    pub table: RwSignal<Option<Result<Table, String>>>,
    /// They count the questions, so that a late answer to an earlier one is dropped.
    listings: StoredValue<u32>,
    descriptions: StoredValue<u32>,
}

/// It is made with the code that loads later, and so cannot be handed to the first file's views.
static CATALOG: OnceLock<Catalog> = OnceLock::new();

impl Catalog {
    /// The first call must have the page's context.
    pub fn get() -> Self {
        *CATALOG.get_or_init(|| Self {
            editor: expect_context(),
            shell: expect_context(),
            stage: expect_context(),
            samples: expect_context(),
            looker: Looker::new(),
            typed: RwSignal::default(),
            listing: RwSignal::new(Listing::Loading(String::new())),
            current: RwSignal::default(),
            table: RwSignal::default(),
            listings: StoredValue::default(),
            descriptions: StoredValue::default(),
        })
    }

    /// Goes on after a dialog.
    pub fn retry(self) {
        if !self.looker.retry() {
            self.refresh();
        }
    }

    /// A table of the same name there is another table.
    pub fn change_cluster(self) {
        self.table.set(None);
        self.refresh();
    }

    pub fn refresh(self) {
        self.go(self.typed.get_untracked());
    }

    pub fn go(self, typed: String) {
        let (questions, is_latest) = (catalog::questions(&typed), next_turn(self.listings));
        self.typed.set(typed);
        self.listing.set(Listing::Loading(t("Looking…").into()));
        self.point_at(0);
        spawn_local(async move {
            TimeoutFuture::new(PAUSE_MS).await;
            let waits =
                |reason: String| is_latest().then(|| self.listing.set(Listing::Loading(say(&reason)))).is_some();
            let (mut all, mut count) = (Vec::new(), 0);
            for question in questions.iter().take_while(|_| is_latest()) {
                match ask(question, &waits).await {
                    Ok(Answer::List { entries, total }) => {
                        all.extend(entries);
                        count += total;
                    }
                    Err(fault) if is_latest() => return self.listing.set(Listing::Failed(fault)),
                    _ => return,
                }
            }
            if is_latest() {
                self.listing.set(Listing::Found(all, count));
                self.point_at(0);
            }
        });
    }

    pub fn entry(self) -> Option<Entry> {
        let Listing::Found(entries, _) = &*self.listing.read() else { return None };
        entries.get(self.current.get()).cloned()
    }

    pub fn point_at(self, index: usize) {
        self.current.set(index);
        let name = untrack(|| self.table_of(&self.entry()?));
        if name.is_some() && name == self.table.read_untracked().iter().flatten().next().map(Table::full_name) {
            return;
        }
        let is_latest = next_turn(self.descriptions);
        self.table.set(None);
        let Some(name) = name else { return };
        spawn_local(async move {
            TimeoutFuture::new(PAUSE_MS).await;
            if is_latest() {
                let found = described(name).await;
                is_latest().then(|| self.table.set(Some(found)));
            }
        });
    }

    fn table_of(self, entry: &Entry) -> Option<String> {
        match entry.kind {
            Kind::Table | Kind::View => Some(entry.name.clone()),
            Kind::Partition => Some(self.typed.read_untracked().split_once('/')?.0.trim().into()),
            _ => None,
        }
    }

    pub fn engine(self) -> Engine {
        Engine::named(self.editor.engine.get().name).unwrap_or_default()
    }

    /// Adds the entry's Read at `at`, or else in view. A partition becomes the sample of its table's Read.
    pub fn add(self, entry: Entry, way: Option<Way>, at: Option<Point>) {
        let Some(name) = self.table_of(&entry) else {
            if matches!(entry.kind, Kind::Folder | Kind::File) {
                self.looker.fetch_sample(self.place(read_at(&entry.name), at), None);
            }
            return;
        };
        let (generation, partition) =
            (self.editor.generation.get_untracked(), Some(entry).filter(|it| it.kind == Kind::Partition));
        spawn_local(async move {
            let found = described(name).await;
            if generation != self.editor.generation.get_untracked() {
                return;
            }
            let added = untrack(|| {
                let (table, engine) = (found?, self.engine());
                let reads_it = |name: &EcoString| {
                    graph::node(&self.editor.logic.read(), name).get("table").as_str() == Some(&table.full_name())
                };
                match self.editor.selected_node().filter(|name| partition.is_some() && at.is_none() && reads_it(name)) {
                    Some(name) => Ok(name),
                    None => read_of(&table, way.unwrap_or_else(|| Way::best(&table, engine)), engine)
                        .map(|read| self.place(read, at))
                        .map_err(|why| say(&why)),
                }
            });
            match (added, partition) {
                (Err(why), _) => self.shell.complain(tf("Could not add the Read. {fault}", &[&why])),
                (Ok(name), Some(partition)) => self.looker.fetch_sample(name, Some(partition.name)),
                _ => {}
            }
        });
    }

    fn place(self, read: NewRead, at: Option<Point>) -> EcoString {
        let at = at.unwrap_or_else(|| self.stage.corner_for(Point::new(110.0, 56.0)));
        let (name, command) = samples::add_read(&self.editor.document(), &read.name, read.node, at);
        self.editor.apply(command);
        if !read.notes.is_empty() {
            let notes = read.notes.into_iter().map(|text| Note { is_warning: true, text });
            self.samples.give(name.clone(), Vec::new(), notes.collect());
        }
        self.editor.select(Selection::Node(name.clone()));
        self.shell.inform(tf("Added the Read `{name}`.", &[&name]));
        name
    }
}

/// Gives the test of whether this is still the latest turn.
fn next_turn(turns: StoredValue<u32>) -> impl Fn() -> bool + Copy {
    *turns.write_value() += 1;
    let own = turns.get_value();
    move || turns.get_value() == own
}

async fn described(name: String) -> Result<Table, String> {
    let names = [name];
    let found = describe(&names, &|_| true).await.map_err(|fault| fault.to_string())?;
    found.into_iter().flatten().next().ok_or_else(|| tf("There is no table `{name}`.", &[&names[0]]))
}
