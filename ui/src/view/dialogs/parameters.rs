//! Asks for the cluster, and for the values of parameters. They hold for the run, and leave the workflow as it is.

use drover_compiler::spec::Shape;
use drover_compiler::{Options, Value};
use ecow::EcoString;
use leptos::prelude::*;
use web_sys::SubmitEvent;

use crate::browser::cluster;
use crate::model::notation;
use crate::model::words::t;
use crate::state::{Editor, Runner, Values};
use crate::view::cluster::choice;
use crate::view::widgets::prose;

pub fn parameters(offered: Values) -> AnyView {
    let (editor, runner) = (expect_context::<Editor>(), expect_context::<Runner>());
    let mut declared = editor.document().root().get("parameters").clone();
    let lacks_run_date = editor.checked.read().unbound.iter().any(|name| name == Options::RUN_DATE);
    if lacks_run_date && declared.position(Options::RUN_DATE).is_none() {
        let note = t("The day that this run is for, such as 2024-03-01, or a time: 2024-03-01 02:00.");
        declared.set(&[Options::RUN_DATE.into()], Value::object([("type", "date".into()), ("note", note.into())]));
    }
    let field = |(name, parameter): &(EcoString, Value)| {
        let (key, text) = (name.to_string(), |field| parameter.get(field).text().map(String::from));
        let fallback = offered.get(&key).cloned().or_else(|| text("default")).or_else(|| text("formula"));
        let typed_for = key.clone();
        let remember = move |event| {
            runner.typed.write_value().insert(typed_for.clone(), event_target_value(&event));
        };
        view! {
            <label class="field">
                <span>
                    <strong>{key.clone()}</strong>
                    " "
                    <span class="type">{text("type")}</span>
                </span>
                <span class="help">{text("note")}</span>
                <input
                    aria-label=key.clone()
                    autocomplete="off"
                    spellcheck="false"
                    autofocus=fallback.is_none()
                    placeholder=fallback.clone()
                    prop:value=runner.typed.read_value().get(&key).cloned().unwrap_or_default()
                    on:input=remember
                />
            </label>
        }
    };
    let fields = declared.entries().iter().map(field).collect_view();
    let has_fields = !declared.entries().is_empty();
    let cluster = (!cluster::names().is_empty()).then(|| {
        view! {
            <label class="field">
                <strong>{t("Cluster")}</strong>
                {choice(|| ())}
            </label>
        }
    });
    let faults = RwSignal::new(Vec::new());
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let mut values = offered.clone();
        for (name, typed) in runner.typed.get_value() {
            if let (Some(value), Some(_)) = (notation::read(Shape::Text, &typed).as_str(), declared.position(&name)) {
                values.insert(name, value.into());
            }
        }
        runner.submit(&values).unwrap_or_else(|found| faults.set(found));
    };
    let fault = |text: &String| {
        view! {
            <p class="message error" role="alert">
                <span>{prose(text)}</span>
            </p>
        }
    };
    view! {
        <form on:submit=submit>
            {cluster}
            <p hidden=!has_fields>{t("These values hold for this run only. An empty box takes the value shown in grey.")}</p>
            {fields}
            {move || faults.read().iter().map(fault).collect_view()}
            <div class="actions">
                <button class="primary" autofocus=!has_fields>{t("Run")}</button>
            </div>
        </form>
    }
    .into_any()
}
