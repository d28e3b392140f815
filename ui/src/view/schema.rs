//! The columns that go into the selected node and come out of it.

use drover_compiler::{Column, quote_name};
use ecow::EcoString;
use leptos::prelude::*;

use super::lineage::LineagePanel;
use crate::browser::dom;
use crate::model::graph::{self, Outlet};
use crate::model::words::t;
use crate::state::{Editor, Traced, Tracer};

#[derive(Clone, PartialEq)]
struct Input {
    /// As `inputs` spells it.
    source: EcoString,
    /// What an expression calls this input, where the node has more than one.
    qualifier: Option<String>,
    columns: Vec<Column>,
}

#[component]
pub fn Schema(name: EcoString) -> impl IntoView {
    let (editor, tracer) = (expect_context::<Editor>(), expect_context::<Tracer>());
    let name = StoredValue::new(name);
    let inputs = Memo::new(move |_| {
        let (logic, checked) = (editor.logic.read(), editor.checked.read());
        let node = graph::node(&logic, &name.read_value());
        let sources = node.get("inputs").items();
        let input = |(index, source): (usize, &drover_compiler::Value)| {
            let qualifier = node.get("aliases").items().get(index).unwrap_or(source).as_str();
            let qualifier = qualifier.filter(|_| sources.len() > 1).map(|it| Outlet::from(it).qualifier().into());
            Some(Input { source: source.as_str()?.into(), qualifier, columns: checked.columns(source.as_str()?) })
                .filter(|input| !input.columns.is_empty())
        };
        sources.iter().enumerate().filter_map(input).collect::<Vec<_>>()
    });
    let outputs = Memo::new(move |_| {
        let (logic, checked, name) = (editor.logic.read(), editor.checked.read(), name.get_value());
        let own = checked.columns(&name);
        let named = graph::outlets(&name, graph::node(&logic, &name))
            .map(|outlet| (checked.columns(&outlet.to_string()), outlet.output))
            .filter(|(columns, _)| *columns != own);
        let all = [(own.clone(), None)].into_iter().chain(named);
        all.filter(|(columns, _)| !columns.is_empty()).collect::<Vec<_>>()
    });
    let taken = move || {
        let lists = inputs.read().iter().map(|input| input_list(input, tracer)).collect::<Vec<_>>();
        (!lists.is_empty()).then(|| {
            view! {
                <section aria-label=t("Input columns")>
                    <h3>{t("In")}</h3>
                    {lists}
                </section>
            }
        })
    };
    let given = move || {
        let lists =
            outputs.read().iter().map(|output| output_list(&name.read_value(), output, tracer)).collect::<Vec<_>>();
        (!lists.is_empty()).then(|| {
            view! {
                <section aria-label=t("Output columns")>
                    <h3>{t("Out")}</h3>
                    {lists}
                </section>
            }
        })
    };
    view! {
        <div class="schema" hidden=move || tracer.lineage.read().is_some()>{taken}{given}</div>
        <LineagePanel />
    }
    .into_any()
}

fn input_list(input: &Input, tracer: Tracer) -> AnyView {
    let item = |column: &Column| {
        let parts = input.qualifier.as_deref().into_iter().chain([column.name.as_str()]);
        let spelled = parts.map(quote_name).collect::<Vec<_>>().join(".");
        // The press must not take the focus from the expression that the name goes into.
        let insert = move |event: web_sys::MouseEvent| {
            if dom::insert_at_caret(&spelled).is_some() {
                event.prevent_default();
            }
        };
        view! {
            <li title=t("Click to insert it into the expression being edited, or else to trace it") on:mousedown=insert>
                {traceable(&input.source, column, tracer)}
            </li>
        }
    };
    view! {
        {input.qualifier.clone().map(|qualifier| view! { <h4>{qualifier}</h4> })}
        <ul>{input.columns.iter().map(item).collect_view()}</ul>
    }
    .into_any()
}

fn output_list(node: &str, (columns, output): &(Vec<Column>, Option<EcoString>), tracer: Tracer) -> AnyView {
    let source = Outlet { node: node.into(), output: output.clone() }.to_string();
    let item = |column| view! { <li title=t("Click to trace it")>{traceable(&source, column, tracer)}</li> };
    view! {
        {output.as_ref().map(|output| view! { <h4>{output.to_string()}</h4> })}
        <ul>{columns.iter().map(item).collect_view()}</ul>
    }
    .into_any()
}

fn traceable(output: &str, column: &Column, tracer: Tracer) -> AnyView {
    let (data_type, traced) =
        (column.data_type.to_string(), Traced { output: output.into(), column: column.name.clone() });
    // Where the press has inserted the name, the expression still has the focus.
    let trace = move |_| {
        if !dom::is_in_expression() {
            tracer.chosen.set(Some(traced.clone()));
        }
    };
    view! {
        <button on:click=trace>
            <span>{column.name.to_string()}</span>
            " "
            <span class="type" title=data_type.clone()>
                {data_type.clone()}
            </span>
        </button>
    }
    .into_any()
}
