//! The ways to give a sample: dropping files, choosing them, and pasting cells.

use ecow::EcoString;
use leptos::ev;
use leptos::html::Input;
use leptos::prelude::*;
use web_sys::{DataTransfer, DragEvent, File, HtmlInputElement};

use super::note;
use crate::browser::dom::closest;
use crate::browser::samples::listed;
use crate::later;
use crate::model::answers::{Note, PASTED};
use crate::model::geometry::Point;
use crate::model::graph;
use crate::model::samples::{may_be_rows_or_script, reads_example_data, takes_sample};
use crate::model::words::{counted, t, tf};
use crate::state::{Editor, Library, Samples, Stage};
use crate::view::catalog::fetch_button;
use crate::view::widgets::{IconButton, prose};

/// Where on the screen a Read goes that no pointer has placed.
const CORNER: Point = Point::new(110.0, 56.0);

/// Takes files that are dropped anywhere on the page, and says beforehand what will become of them.
#[component]
pub fn Dropping() -> impl IntoView {
    let (editor, stage) = (expect_context::<Editor>(), expect_context::<Stage>());
    let (samples, library) = (expect_context::<Samples>(), expect_context::<Library>());
    let hint = RwSignal::new(None::<String>);
    let files = |event: &DragEvent| event.data_transfer().filter(|data| data.types().includes(&"Files".into(), 0));
    let target = move |event: &DragEvent| {
        let card = closest(event, "[data-node]").and_then(|card| card.get_attribute("data-node")).map(EcoString::from);
        let name = card.or_else(|| closest(event, ".inspector, .rows").and(editor.selected_node()))?;
        takes_sample(graph::node(&editor.logic.read(), &name)).then_some(name)
    };
    window_event_listener(ev::dragover, move |event| {
        if files(&event).is_some() {
            event.prevent_default();
            let new = || t("Drop rows to get a Read, a script to import it, or a workflow to open it").into();
            hint.set(Some(
                target(&event).map_or_else(new, |name| tf("Drop to make it the sample of `{name}`", &[&name])),
            ));
        }
    });
    window_event_listener(ev::dragleave, move |_| hint.set(None));
    window_event_listener(ev::drop, move |event| {
        let Some(data) = files(&event) else { return };
        event.prevent_default();
        hint.set(None);
        let at = stage.corner_for(if closest(&event, ".frame").is_some() { stage.pointer(&event) } else { CORNER });
        let (files, node) = (listed(data.files()), target(&event));
        later::call(move |it| it.take_files(samples, library, files, node, at));
    });
    move || hint.get().map(|hint| view! { <div class="dropping"><p>{prose(&hint)}</p></div> })
}

/// Takes the cells, the script or the files on the clipboard, if it has any.
pub fn paste(samples: Samples, library: Library, stage: Stage, data: &DataTransfer) -> Option<()> {
    // A spreadsheet adds a picture of its cells, so text comes first.
    let files = match data.get_data("text/plain").ok().filter(|text| may_be_rows_or_script(text)) {
        Some(text) => {
            let name = PASTED[usize::from(text.contains('\t'))];
            vec![File::new_with_str_sequence(&js_sys::Array::of1(&text.into()), name).ok()?]
        }
        None => listed(data.files()),
    };
    let at = stage.corner_for(CORNER);
    (!files.is_empty()).then(|| later::call(move |it| it.take_files(samples, library, files, None, at)))
}

/// For the sample of `node`, or else for a new Read.
pub fn choose_button(node: Option<EcoString>, text: &'static str) -> AnyView {
    let (samples, library, stage) =
        (expect_context::<Samples>(), expect_context::<Library>(), expect_context::<Stage>());
    let picker = NodeRef::<Input>::new();
    let picked = move |event| {
        let input = event_target::<HtmlInputElement>(&event);
        samples.take(library, listed(input.files()), node.clone(), stage.corner_for(CORNER));
        // Choosing the same file again must count, since it may have changed.
        input.set_value("");
    };
    view! {
        <button on:click=move |_| picker.get().into_iter().for_each(|picker| picker.click())>{text}</button>
        <input node_ref=picker type="file" multiple hidden on:change=picked />
    }
    .into_any()
}

/// The part of a source's form about its sample.
pub fn sample_field(name: &EcoString) -> Option<AnyView> {
    let (editor, samples) = (expect_context::<Editor>(), expect_context::<Samples>());
    if !takes_sample(graph::node(&editor.logic.read_untracked(), name)) {
        return None;
    }
    let (button, name) = (choose_button(Some(name.clone()), t("Choose a sample…")), StoredValue::new(name.clone()));
    let sample = Memo::new(move |_| samples.by_node.read().get(&*name.read_value()).cloned().unwrap_or_default());
    let has_files = move || sample.read().key.is_some();
    let label = move || match has_files() {
        true => sample.get().label,
        false if reads_example_data(graph::node(&editor.logic.read(), &name.read_value())) => t("Example data").into(),
        false => t("No sample").into(),
    };
    let remove = move || {
        let remove = move |_| samples.remove(&name.read_value());
        view! { <IconButton icon="trash" label=t("Remove the sample") on:click=remove /> }
    };
    let findings = move || {
        let notes: Vec<Note> = Some(sample.get().notes).filter(|notes| !notes.is_empty())?;
        Some(view! {
            <details open=notes.iter().any(|it| it.is_warning)>
                <summary>{tf("{notes} on the file", &[&counted(&notes.len(), "{count} note")])}</summary>
                <ul class="remarks">{notes.iter().map(note).collect_view()}</ul>
                <button class="link" on:click=move |_| samples.dismiss_notes(&name.read_value())>
                    {t("Dismiss the notes")}
                </button>
            </details>
        })
    };
    let field = view! {
        <div class="sample" role="group" aria-label=t("Sample")>
            <div>
                <span class:help=move || !has_files() title=label>{label}</span>
                {button}
                {move || has_files().then(remove)}
            </div>
            {fetch_button(name.get_value())}
            {findings}
        </div>
    };
    Some(field.into_any())
}
