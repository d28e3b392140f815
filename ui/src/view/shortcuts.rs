//! The keys that work anywhere on the page. `docs/editor.md` lists them.

use drover_compiler::Path;
use leptos::ev;
use leptos::prelude::*;

use crate::browser::dom::{self, closest};
use crate::state::{Dialog, Editor, Library, Runner, Selection, Shell, Stage};

pub fn listen() {
    let (editor, shell, stage) = (expect_context::<Editor>(), expect_context::<Shell>(), expect_context::<Stage>());
    let (library, runner) = (expect_context::<Library>(), expect_context::<Runner>());
    let listener = window_event_listener(ev::keydown, move |event| {
        if event.is_composing() || event.alt_key() || closest(&event, "dialog").is_some() {
            return;
        }
        let in_control = closest(&event, "input, textarea, select").is_some();
        // What is typed there is not in the workflow yet, so the browser's own undo is the right one.
        let in_scratch = closest(&event, ".scratch").is_some();
        match (event.ctrl_key() || event.meta_key(), event.key().to_lowercase().as_str()) {
            (true, "z" | "y") if in_scratch => return,
            (true, "z") if !event.shift_key() => editor.undo(),
            (true, "z" | "y") => editor.redo(),
            (true, "s") => library.save(),
            (true, "o") => shell.show(Dialog::Open),
            (true, "enter") => runner.start(event.shift_key()),
            (false, "f2") => editor.selected_node().into_iter().for_each(|name| editor.focus(Path::node(&name), None)),
            (false, "escape") if in_control => dom::focus_selected_card().unwrap_or_default(),
            _ if in_control => return,
            (false, "delete" | "backspace") if closest(&event, ".inspector").is_none() => editor.remove_selected(),
            (false, "escape") => editor.select(Selection::Workflow),
            (false, "f") => stage.fit(),
            (false, "+" | "=") => stage.zoom(Stage::ZOOM_STEP),
            (false, "-") => stage.zoom(Stage::ZOOM_STEP.recip()),
            _ => return,
        }
        event.prevent_default();
    });
    on_cleanup(|| listener.remove());
}
