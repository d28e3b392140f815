//! The code editor of the selected Java node. It covers the canvas and the dock, and leaves the form in view.

mod area;
mod files;

use drover_compiler::{Path, Value};
use ecow::EcoString;
use leptos::prelude::*;

use super::build;
use super::widgets::{IconButton, afresh};
use crate::model::templates::{self, Inputs};
use crate::model::words::t;
use crate::model::{graph, scene};
use crate::state::{Builder, Editor, Shell, Stage};

/// The sources of one node.
#[derive(Clone, Copy)]
struct Sources {
    editor: Editor,
    shell: Shell,
    node: StoredValue<EcoString>,
    files: Memo<Value>,
    /// The file in front, unless there is none.
    shown: Memo<Option<EcoString>>,
}

impl Sources {
    fn path(self, file: &str) -> Path {
        Path::node(&self.node.read_value()).then("sources").then(file)
    }

    fn show(self, file: &str) {
        self.shell.source.set(Some(file.into()));
    }
}

#[component]
pub fn CodePane() -> impl IntoView {
    let (editor, shell) = (expect_context::<Editor>(), expect_context::<Shell>());
    let java_node = Memo::new(move |_| {
        editor.selected_node().filter(|it| scene::has_sources(graph::node(&editor.logic.read(), it)))
    });
    Effect::new(move || {
        if java_node.read().is_none() {
            shell.source.set(None);
        }
    });
    afresh(
        move || java_node.get().filter(|_| shell.source.read().is_some()),
        move |node| node.map(|node| pane(editor, shell, node)).into_any(),
    )
}

fn pane(editor: Editor, shell: Shell, name: EcoString) -> AnyView {
    let (builder, stage, node) =
        (expect_context::<Builder>(), expect_context::<Stage>(), StoredValue::new(name.clone()));
    let field = move |field| graph::node(&editor.logic.read(), &node.read_value()).get(field).clone();
    let files = Memo::new(move |_| field("sources"));
    let shown = Memo::new(move |_| {
        let mapper =
            field("mapper").as_str().unwrap_or_default().rsplit('.').next().map(|it| format!("{it}.java").into());
        let files = files.get();
        let first = files.entries().first().map(|(name, _)| name.clone());
        [shell.source.get(), mapper, first].into_iter().flatten().find(|name| files.position(name).is_some())
    });
    let sources = Sources { editor, shell, node, files, shown };
    follow_undo(sources);
    let problems = Memo::new(move |_| builder.build_of(&node.read_value()).map(|it| it.problems).unwrap_or_default());
    let close = move |_| {
        shell.source.set(None);
        stage.focus_selected();
    };
    let text = move |file: Option<EcoString>| match file {
        Some(file) => area::area(sources, file, problems),
        None => view! { <p class="placeholder">{t("Choose a template, or add a file.")}</p> }.into_any(),
    };
    view! {
        <section class="pane code-pane" aria-label=t("Java code")>
            <header>
                <IconButton icon="back" label=t("Back to the canvas") keys="Escape" on:click=close />
                {files::tabs(sources, problems)}
                {template_choice(sources)}
                {build::button()}
            </header>
            {afresh(move || shown.get(), text)}
            {move || build::problems(builder, &node.read_value(), &problems.read())}
            <footer>
                {build::standing(name, t("It compiles."))}
                <span class="help">{t("Tab indents. Escape, then Tab, leaves the text.")}</span>
            </footer>
        </section>
    }
    .into_any()
}

/// An undo that changes another file brings that file to the front.
fn follow_undo(sources: Sources) {
    Effect::new(move |before: Option<Value>| {
        let now = sources.files.get();
        let is_changed = |name: &str| before.as_ref().is_some_and(|before| before.get(name) != now.get(name));
        if sources.shown.get_untracked().is_some_and(|shown| !is_changed(&shown)) {
            now.entries().iter().find(|(name, _)| is_changed(name)).inspect(|(name, _)| sources.show(name));
        }
        now
    });
}

fn template_choice(Sources { editor, shell, node, .. }: Sources) -> AnyView {
    let choose = move |event| {
        let list = event_target::<web_sys::HtmlSelectElement>(&event);
        if let Some(template) = templates::ALL.iter().find(|template| t(template.title) == list.value()) {
            let inputs = Inputs::of(graph::node(&editor.logic.read(), &node.read_value()), &editor.checked.read());
            editor.apply(template.apply(&node.read_value(), &inputs));
            shell.source.set(Some(EcoString::new()));
            shell.inform(t("The template has replaced the files, classes and columns. Undo brings them back."));
        }
        list.set_selected_index(0);
    };
    view! {
        <select aria-label=t("Template") on:change=choose>
            <option hidden>{t("Template…")}</option>
            {templates::ALL.iter().map(|template| view! { <option>{t(template.title)}</option> }).collect_view()}
        </select>
    }
    .into_any()
}
