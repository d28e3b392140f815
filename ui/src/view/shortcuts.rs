//! The keys that work anywhere on the page. `dialogs/keys.rs` and `docs/editor.md` list them.

use drover_compiler::{Document, Path};
use leptos::ev;
use leptos::prelude::*;
use web_sys::{ClipboardEvent, Event, KeyboardEvent};

use crate::browser::dom::{self, closest};
use crate::later;
use crate::model::geometry::{GRID, Point};
use crate::model::words::t;
use crate::state::{Builder, Dialog, Editor, Library, Panel, Runner, Samples, Selection, Shell, Stage};

const CONTROLS: &str = "input, textarea, select";

pub fn listen() {
    let (editor, shell, stage) = (expect_context::<Editor>(), expect_context::<Shell>(), expect_context::<Stage>());
    let (library, runner, builder) =
        (expect_context::<Library>(), expect_context::<Runner>(), expect_context::<Builder>());
    window_event_listener(ev::keydown, move |event| {
        // One that is asked for may still be loading.
        let is_for_dialog = closest(&event, "dialog").is_some() || shell.dialog.read().is_some();
        if event.is_composing() || event.alt_key() || event.default_prevented() || is_for_dialog {
            return;
        }
        let in_control = closest(&event, CONTROLS).is_some();
        // What is typed there is not in the workflow yet, so the browser's own undo is the right one.
        let in_scratch = closest(&event, ".scratch").is_some();
        // Elsewhere these keys scroll, select text or press a button.
        let on_canvas = closest(&event, "main > :not(.canvas), button, header").is_none();
        let is_coding = shell.source.read().is_some();
        match (event.ctrl_key() || event.meta_key(), event.key().to_lowercase().as_str()) {
            (true, "z" | "y") if in_scratch => return,
            (true, "z") if !event.shift_key() => editor.undo(),
            (true, "z" | "y") => editor.redo(),
            (true, "s") => library.save(),
            (true, "o") => shell.show(Dialog::Open),
            (true, "k") => shell.show(Dialog::Find),
            (true, "enter") => {
                let always_ask = event.shift_key();
                later::call(move |it| it.run(runner, always_ask));
            }
            (true, "b") => later::call(move |it| it.build(builder)),
            (false, "f2") => editor.selected_node().into_iter().for_each(|name| editor.focus(Path::node(&name), None)),
            (false, "escape") if is_coding => {
                shell.source.set(None);
                stage.focus_selected();
            }
            (false, "escape") if in_control => dom::focus_selected_card().unwrap_or_default(),
            _ if in_control || is_coding => return,
            (false, "delete" | "backspace") if closest(&event, ".inspector").is_none() => editor.remove_selected(),
            (false, "escape") => editor.select(Selection::Workflow),
            (false, "a") => shell.show(Dialog::Add(stage.site_beside_selection())),
            (false, "/") => shell.show(Dialog::Find),
            (false, "?") => shell.show(Dialog::Keys),
            (false, "t") => {
                shell.panel.set(Panel::Catalog);
                dom::focus_first(".catalog input");
            }
            (false, "p") => later::call(|it| it.explain_selected()),
            (false, "w") => editor.select_next_wire(),
            (false, "n") => later::call(move |it| it.add_note(stage)),
            (false, "g") => later::call(move |it| it.group(stage)),
            (false, "e") => later::call(move |it| it.fold(stage)),
            (false, "l") => later::call(move |it| it.arrange(stage)),
            (false, "f") => stage.fit(),
            (false, "+" | "=") => stage.zoom(Stage::ZOOM_STEP),
            (false, "-") => stage.zoom(Stage::ZOOM_STEP.recip()),
            (true, "d") => later::call(move |it| it.duplicate(stage)),
            (true, "a") if closest(&event, ".dock").is_none() => stage.select_all(),
            (false, "enter") if on_canvas && event.shift_key() => later::call(move |it| it.run_up_to_selected(runner)),
            (false, "enter") if on_canvas => editor.edit_selected(shell),
            (is_held, _) => match direction(&event).filter(|_| on_canvas) {
                Some(way) if is_held || event.shift_key() => stage.step(way, event.shift_key()).unwrap_or_default(),
                Some(way) => stage.nudge(way * GRID),
                None => return,
            },
        }
        event.prevent_default();
    });
    listen_to_the_clipboard(editor, shell, stage);
}

fn direction(event: &KeyboardEvent) -> Option<Point> {
    match event.key().as_str() {
        "ArrowLeft" => Some(Point::new(-1.0, 0.0)),
        "ArrowRight" => Some(Point::new(1.0, 0.0)),
        "ArrowUp" => Some(Point::new(0.0, -1.0)),
        "ArrowDown" => Some(Point::new(0.0, 1.0)),
        _ => None,
    }
}

/// These events need no permission, unlike `navigator.clipboard`, and come on a page of plain HTTP too.
fn listen_to_the_clipboard(editor: Editor, shell: Shell, stage: Stage) {
    let is_for_nodes = move |event: &Event| {
        dom::focused_node().is_some()
            || closest(event, CONTROLS).is_none() && shell.dialog.get().is_none() && shell.source.get().is_none()
    };
    let copy = move |event: ClipboardEvent| {
        let part = stage.copy().filter(|_| is_for_nodes(&event) && !dom::has_selected_text())?;
        event.clipboard_data()?.set_data("text/plain", &part.to_json()).ok()?;
        event.prevent_default();
        Some(())
    };
    window_event_listener(ev::copy, move |event| copy(event).unwrap_or_default());
    window_event_listener(ev::cut, move |event| copy(event).into_iter().for_each(|()| editor.remove_selected()));
    let (samples, library) = (expect_context::<Samples>(), expect_context::<Library>());
    window_event_listener(ev::paste, move |event| {
        let Some(data) = event.clipboard_data().filter(|_| is_for_nodes(&event)) else { return };
        match Document::parse(&data.get_data("text/plain").unwrap_or_default()) {
            Ok(part) if !part.nodes().is_empty() => later::call(move |it| it.paste(stage, part)),
            _ if super::rows::paste(samples, library, stage, &data).is_some() => {}
            _ => shell
                .inform(t("The clipboard holds no nodes. Copy some, a workflow, a script, or cells of a spreadsheet.")),
        }
    });
}
