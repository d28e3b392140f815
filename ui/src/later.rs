//! What the first edit does not need. The build moves all code that is reached only through [`Later`] into a file of
//! its own, which loads once the editor is drawn.

use std::cell::RefCell;

use drover_compiler::assist::{Completions, Lineage};
use drover_compiler::components::Component;
use drover_compiler::spec::Shape;
use drover_compiler::{Checked, Diagnostic, Document, Options, Path, check, check_lightly};
use drover_protocol::StepState;
use ecow::EcoString;
use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_split_helpers::{SplitLoaderError, wasm_split};
use web_sys::File;

use crate::model::engine;
use crate::model::geometry::Point;
use crate::model::graph::{Names, Outlet, Wire};
use crate::model::insertion::Site;
use crate::model::words::t;
use crate::state::{Builder, Catalog, Editor, Library, Preview, Runner, Samples, Shell, Stage};
use crate::view::engine::Refusals;
use crate::view::form::{Assistant, Slot, paste, program};
use crate::view::{canvas, catalog, code, dialogs, extras, import, rows, run, schema};

const RETRY_MS: u32 = 3000;

/// A call through `dyn` hides the callee from the first file.
pub trait Later: Sync {
    fn check(&self, document: &Document) -> Checked {
        check(document, &Options::default())
    }

    fn refusals(&self, document: &Document, known: &[Diagnostic]) -> Vec<Diagnostic> {
        engine::refusals(document, known)
    }

    fn run(&self, runner: Runner, always_ask: bool) {
        runner.start(always_ask);
    }

    fn run_up_to_selected(&self, runner: Runner) {
        runner.start_up_to_selected();
    }

    fn cancel(&self, runner: Runner) {
        runner.cancel();
    }

    fn build(&self, builder: Builder) {
        builder.start();
    }

    fn arrange(&self, stage: Stage) {
        stage.arrange();
    }

    fn add_program(&self, stage: Stage, component: &Component, site: Site) {
        stage.add_program(component, site);
    }

    fn add_note(&self, stage: Stage) {
        stage.add_note();
    }

    fn group(&self, stage: Stage) {
        stage.group();
    }

    fn fold(&self, stage: Stage) {
        stage.fold();
    }

    fn paste(&self, stage: Stage, part: Document) {
        stage.paste(part);
    }

    fn duplicate(&self, stage: Stage) {
        stage.duplicate();
    }

    fn completions(&self, checked: &Checked, path: &Path, text: &str, caret: usize) -> Completions {
        checked.completions(path, text, caret)
    }

    fn export_picture(&self, editor: Editor, library: Library) {
        canvas::export(editor, library);
    }

    fn download_script(&self, library: Library) {
        library.download_script();
    }

    fn lineage(&self, checked: &Checked, output: &str, column: &str) -> Option<Lineage> {
        checked.plan().lineage(output, column)
    }

    fn take_files(&self, samples: Samples, library: Library, files: Vec<File>, node: Option<EcoString>, at: Point) {
        samples.take(library, files, node, at);
    }

    /// Starts the work that goes on by itself.
    fn wake(&self, preview: Preview, builder: Builder, resumed: Option<Runner>) {
        Catalog::get();
        preview.watch();
        builder.watch();
        resumed.into_iter().for_each(Runner::resume);
    }

    fn assistant(&self, assistant: Assistant) -> AnyView {
        assistant.view()
    }

    fn column_paster(&self, slot: Slot, item: Shape) -> AnyView {
        paste::paste(slot, item).into_any()
    }

    fn reasons_to_refuse(&self, node: EcoString) -> AnyView {
        view! { <Refusals node /> }.into_any()
    }

    fn groups(&self, marks: Memo<Vec<(String, StepState)>>) -> AnyView {
        view! { <canvas::Groups marks /> }.into_any()
    }

    fn notes(&self) -> AnyView {
        canvas::Notes().into_any()
    }

    fn minimap(&self) -> AnyView {
        canvas::Minimap().into_any()
    }

    fn row_count(&self, outlet: Outlet) -> AnyView {
        rows::row_count(outlet)
    }

    fn join_mark(&self, wire: &Wire) -> AnyView {
        rows::join_mark(wire).into_any()
    }

    fn code_pane(&self) -> AnyView {
        code::CodePane().into_any()
    }

    /// What opens over the page.
    fn overlays(&self) -> AnyView {
        (canvas::Menu(), dialogs::Dialogs()).into_any()
    }

    fn sign_out_button(&self) -> AnyView {
        dialogs::sign_in::sign_out_button()
    }

    fn rows_panel(&self) -> AnyView {
        rows::RowsPanel().into_any()
    }

    fn rows_actions(&self) -> AnyView {
        rows::RowsActions().into_any()
    }

    fn run_actions(&self) -> AnyView {
        run::RunActions().into_any()
    }

    fn run_panel(&self) -> AnyView {
        run::RunPanel().into_any()
    }

    fn catalog_panel(&self) -> AnyView {
        catalog::CatalogPanel().into_any()
    }

    fn plan_panel(&self) -> AnyView {
        catalog::PlanPanel().into_any()
    }

    fn drop_entry(&self, dragged: &str, at: Point) {
        catalog::drop_entry(dragged, at);
    }

    fn explain_selected(&self) {
        Catalog::get().looker.explain_selected();
    }

    fn import_panel(&self) -> AnyView {
        import::ImportPanel().into_any()
    }

    fn schema(&self, name: EcoString) -> AnyView {
        view! { <schema::Schema name /> }.into_any()
    }

    fn sample_field(&self, node: &EcoString) -> AnyView {
        rows::sample_field(node).into_any()
    }

    fn nodes_form(&self, editor: Editor, names: Names) -> AnyView {
        extras::nodes_form(editor, names)
    }

    fn note_form(&self, editor: Editor, key: EcoString) -> AnyView {
        extras::note_form(editor, key)
    }

    fn program_control(&self, slot: Slot, shape: Shape) -> AnyView {
        program::control(slot, shape)
    }
}

struct Loaded;

impl Later for Loaded {}

#[wasm_split(later, fallible)]
fn fetch() -> Result<&'static dyn Later, SplitLoaderError> {
    Ok(&Loaded)
}

type Action = Box<dyn FnOnce(&dyn Later)>;
type Maker = Box<dyn Fn(&dyn Later) -> AnyView + Send>;

thread_local! {
    static LOADED: ArcRwSignal<Option<&'static dyn Later>> = ArcRwSignal::new(None);
    static WAITING: RefCell<Vec<Action>> = RefCell::default();
}

/// Tries until it has come. `first` goes before any action that waits.
pub fn load(shell: Shell, first: impl FnOnce(&dyn Later) + 'static) {
    let owner = Owner::current().unwrap_or_default();
    spawn_local(async move {
        let later = loop {
            match fetch().await {
                Ok(later) => break later,
                // A run must not start by itself, long after it was asked for.
                Err(_) => WAITING.take(),
            };
            shell.inform(t("Part of the editor could not be loaded. Trying again…"));
            TimeoutFuture::new(RETRY_MS).await;
        };
        owner.with(|| first(later));
        LOADED.with(|loaded| loaded.set(Some(later)));
        WAITING.take().into_iter().for_each(|action| action(later));
    });
}

/// Whoever reads this is woken when it comes.
pub fn get() -> Option<&'static dyn Later> {
    LOADED.with(|loaded| loaded.get())
}

/// Does it now, or once the code has come.
pub fn call(action: impl FnOnce(&dyn Later) + 'static) {
    match untrack(get) {
        Some(later) => action(later),
        None => WAITING.with_borrow_mut(|waiting| waiting.push(Box::new(action))),
    }
}

/// Nothing shows until the code has come.
pub fn view(make: impl Fn(&dyn Later) -> AnyView + Send + 'static) -> AnyView {
    fn boxed(make: Maker) -> AnyView {
        (move || get().map(|later| untrack(|| make(later)))).into_any()
    }
    boxed(Box::new(make))
}

/// With all back ends, once they have come.
pub fn checked(document: &Document) -> Checked {
    get().map_or_else(|| check_lightly(document, &Options::default()), |later| later.check(document))
}
