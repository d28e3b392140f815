//! The quick way to enter many columns.

use drover_compiler::Value;
use drover_compiler::spec::Shape;
use leptos::html::Textarea;
use leptos::prelude::*;

use super::Slot;
use crate::model::column_list;
use crate::model::words::{counted, t, tf};

/// Only lists of declared or output columns get one.
pub fn paste(slot: Slot, item: Shape) -> Option<AnyView> {
    let Shape::Record(fields) = item else { return None };
    let has = |name| fields.iter().any(|field| field.name == name);
    let (read, hint): (fn(&str) -> Vec<Value>, _) = match (has("name"), has("expr"), has("type")) {
        (true, true, _) => (column_list::selected, "A SELECT list, such as\ncarrier, count(*) AS flights"),
        (true, _, true) => {
            (column_list::declared, "id int, price decimal(10,2)\nor a header line, or DESCRIBE's output")
        }
        _ => return None,
    };
    let pasted = RwSignal::new(None::<Vec<Value>>);
    let is_open = Memo::new(move |_| pasted.read().is_some());
    let count = move || pasted.read().as_ref().map_or(0, Vec::len);
    let add = move |_| {
        let columns = pasted.write().take().unwrap_or_default();
        slot.set(Value::list(slot.value.get().items().iter().cloned().chain(columns)));
    };
    let panel = move || {
        let area = NodeRef::<Textarea>::new();
        Effect::new(move |_| area.get().map(|area| area.focus()));
        view! {
            <div class="paste">
                <textarea
                    node_ref=area
                    class="scratch"
                    rows="3"
                    spellcheck="false"
                    aria-label=t("Columns to add")
                    placeholder=t(hint)
                    on:input=move |event| pasted.set(Some(read(&event_target_value(&event))))
                ></textarea>
                <button class="primary" disabled=move || count() == 0 on:click=add>
                    {move || tf("Add {columns}", &[&counted(&count(), "{count} column")])}
                </button>
                <button on:click=move |_| pasted.set(None)>{t("Cancel")}</button>
            </div>
        }
        .into_any()
    };
    let opener = move || {
        view! {
            <button class="quiet" on:click=move |_| pasted.set(Some(Vec::new()))>
                {t("Paste many…")}
            </button>
        }
        .into_any()
    };
    Some((move || if is_open.get() { panel() } else { opener() }).into_any())
}
