//! The column whose lineage is shown.

use std::collections::BTreeMap;

use drover_compiler::assist::Lineage;
use ecow::EcoString;
use leptos::prelude::*;

use super::Editor;
use crate::later;
use crate::model::graph::Outlet;

#[derive(Clone, PartialEq)]
pub struct Traced {
    /// As `inputs` spells it.
    pub output: EcoString,
    pub column: EcoString,
}

#[derive(Clone, Copy)]
pub struct Tracer {
    pub chosen: RwSignal<Option<Traced>>,
    /// It follows the edits, for as long as the column exists.
    pub lineage: Memo<Option<Lineage>>,
    /// For each node on the way, the columns that its card shows.
    pub labels: Memo<BTreeMap<EcoString, String>>,
}

impl Tracer {
    pub fn new(editor: Editor) -> Self {
        let chosen = RwSignal::new(None::<Traced>);
        let lineage = Memo::new(move |_| {
            let Traced { output, column } = chosen.get()?;
            later::get()?.lineage(&editor.checked.read(), &output, &column)
        });
        let labels = Memo::new(move |_| {
            let (Some(lineage), Some(own)) = (lineage.get(), chosen.get()) else { return BTreeMap::new() };
            let others =
                lineage.sources.into_iter().chain(lineage.dependents).map(|it| (it.node, it.columns.join(", ")));
            others.chain([(Outlet::from(own.output.as_str()).node, own.column.into())]).collect()
        });
        Effect::new(move || {
            let is_on_the_way = editor.selected_node().is_some_and(|node| labels.read().contains_key(&node));
            if !is_on_the_way && chosen.read_untracked().is_some() {
                chosen.set(None);
            }
        });
        Self { chosen, lineage, labels }
    }
}
