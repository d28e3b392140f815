//! The buttons in the canvas's corner.

use leptos::prelude::*;

use crate::later;
use crate::model::picture;
use crate::model::words::t;
use crate::state::{Dialog, Editor, Library, Shell, Stage};
use crate::view::icon::outline;
use crate::view::widgets::IconButton;

#[component]
pub fn Controls() -> impl IntoView {
    let (editor, stage, shell) = (expect_context::<Editor>(), expect_context::<Stage>(), expect_context::<Shell>());
    let library = expect_context::<Library>();
    let percent = Memo::new(move |_| format!("{:.0}%", stage.viewport.read().zoom * 100.0));
    let export = move |_| later::call(move |it| it.export_picture(editor, library));
    let add_note = move |_| later::call(move |it| it.add_note(stage));
    let arrange = move |_| later::call(move |it| it.arrange(stage));
    view! {
        <div class="controls">
            <IconButton
                icon="minus"
                label=t("Zoom out")
                keys="-"
                on:click=move |_| stage.zoom(Stage::ZOOM_STEP.recip())
            />
            <span class="percent">{percent}</span>
            <IconButton icon="plus" label=t("Zoom in") keys="+" on:click=move |_| stage.zoom(Stage::ZOOM_STEP) />
            <IconButton icon="fit" label=t("Fit to view") keys="F" on:click=move |_| stage.fit() />
            <span class="rule"></span>
            <IconButton icon="search" label=t("Find a node") keys="/" on:click=move |_| shell.show(Dialog::Find) />
            <IconButton icon="note" label=t("Add a note") keys="N" on:click=add_note />
            <IconButton icon="arrange" label=t("Arrange") keys="L" on:click=arrange />
            <IconButton icon="picture" label=t("Export as SVG") on:click=export />
            <IconButton icon="keyboard" label=t("Keys") keys="?" on:click=move |_| shell.show(Dialog::Keys) />
        </div>
    }
    .into_any()
}

pub fn export(editor: Editor, library: Library) {
    library.download_as("svg", &picture::svg(&editor.document(), outline));
}
