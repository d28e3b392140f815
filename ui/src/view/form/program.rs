//! The controls for a MapReduce program: its sources, its jars and its main class.

use drover_compiler::Value;
use drover_compiler::spec::Shape;
use drover_protocol::is_upload;
use ecow::EcoString;
use leptos::prelude::*;

use super::Slot;
use super::text_box::text_box;
use crate::browser::gateway;
use crate::model::graph;
use crate::model::words::{counted, t, tf};
use crate::state::{Builder, Shell, Uploads};
use crate::view::build;
use crate::view::icon::icon;
use crate::view::widgets::{file_button, file_label};

pub fn control(slot: Slot, shape: Shape) -> AnyView {
    match shape {
        Shape::Sources => sources(slot),
        Shape::Jar => jar(slot),
        _ => main_class(slot),
    }
}

/// The files, each of which opens the code editor.
fn sources(slot: Slot) -> AnyView {
    let (shell, builder, node) =
        (expect_context::<Shell>(), expect_context::<Builder>(), slot.node().unwrap_or_default());
    let owner = node.clone();
    let files = Memo::new(move |_| {
        let problems = builder.build_of(&owner).map(|build| build.problems).unwrap_or_default();
        let about = |(name, text): &(EcoString, Value)| {
            let errors = problems.iter().filter(|problem| problem.is_error && problem.file == **name).count();
            (name.clone(), text.text().unwrap_or_default().lines().count(), errors)
        };
        slot.value.read().entries().iter().map(about).collect::<Vec<_>>()
    });
    let entry = move |(name, lines, errors): (EcoString, usize, usize)| {
        view! {
            <button class="quiet" on:click=move |_| shell.source.set(Some(name.clone()))>
                <code>{name.to_string()}</code>
                <span class="help" class:error={errors > 0}>
                    {if errors > 0 { counted(&errors, "{count} error") } else { counted(&lines, "{count} line") }}
                </span>
            </button>
        }
    };
    let is_closed = Memo::new(move |_| shell.source.read().is_none());
    let actions = move || {
        view! {
            <div class="buttons">
                <button on:click=move |_| shell.source.set(Some(EcoString::new()))>
                    {icon("mapReduceJava")}{t("Edit the code")}
                </button>
                {build::button()}
                {build::standing(node.clone(), t("It compiles."))}
            </div>
        }
    };
    view! {
        <div class="list" id=slot.id()>
            <div class="sources">{move || files.get().into_iter().map(entry).collect_view()}</div>
            {move || is_closed.get().then(actions.clone())}
        </div>
    }
    .into_any()
}

/// A path, and a way to choose the file that it means.
fn jar(slot: Slot) -> AnyView {
    let (shell, builder, uploads) =
        (expect_context::<Shell>(), expect_context::<Builder>(), expect_context::<Uploads>());
    let path = move || slot.value.read().as_str().unwrap_or_default().trim().to_owned();
    let choose = move |file: web_sys::File| {
        // The command line looks for the file by this path, so its folders stay.
        let fits = |path: &String| is_upload(path) && path.rsplit('/').next() == Some(&file.name());
        let path = Some(path()).filter(fits).unwrap_or_else(|| file.name());
        match uploads.choose(&path, file) {
            Ok(()) => slot.set(path.as_str().into()),
            Err(reason) => return shell.complain(reason),
        }
        if slot.is_node_field("jar") && gateway::token().is_some() {
            builder.start();
        }
    };
    let chosen = move || {
        let file = uploads.file(&path()).filter(|_| uploads.is_for_open_workflow(&path()))?;
        Some(view! { <p class="help">{file_label(&file)}</p> })
    };
    view! {
        <div class="cells">
            <div class="cell">{text_box(slot, Shape::Text)}</div>
            {file_button(t("Upload…"), tf("Upload {item}", &[&slot.label()]), ".jar", Box::new(choose))}
        </div>
        {chosen}
    }
    .into_any()
}

/// A name, with those that the gateway found in the jar to pick from.
fn main_class(slot: Slot) -> AnyView {
    let (builder, node) = (expect_context::<Builder>(), slot.node().unwrap_or_default());
    let owner = node.clone();
    let classes =
        Memo::new(move |_| builder.builds.read().main_classes(graph::node(&slot.editor.logic.read(), &owner)).to_vec());
    let entry = move |class: String| {
        let value = StoredValue::new(Value::from(class.as_str()));
        view! {
            <button
                class="quiet"
                aria-pressed=move || (slot.value.get() == value.get_value()).to_string()
                on:click=move |_| slot.set(value.get_value())
            >
                <code>{class}</code>
            </button>
        }
    };
    view! {
        {text_box(slot, Shape::Text)}
        <div class="sources" role="group" aria-label=t("Classes in the jar")>
            {move || classes.get().into_iter().map(entry).collect_view()}
        </div>
        <div class="buttons">
            <button title=t("Look into the jar on the gateway (Ctrl+B)") on:click=move |_| builder.start()>
                {icon("search")}
                {t("List main classes")}
            </button>
            {build::standing(node, t("It is ready to run."))}
        </div>
    }
    .into_any()
}
