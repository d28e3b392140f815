use drover_protocol::Code;

use super::Component;
use super::map_reduce::{self, Folders, class_name};
use crate::check::{Node, Relation};
use crate::diagnostic::{Edit, Problem};
use crate::spec::{Field, Shape};

pub static MAP_REDUCE_JAVA: Component = Component {
    kind: "mapReduceJava",
    title: "Java MapReduce",
    help: "Runs your Mapper and Reducer. A mapper gets each row as a tab-separated line with `\\N` for null, from the folders `input1`, `input2` and so on.",
    inputs: 1..=usize::MAX,
    gives_rows: true,
    fields: &[
        Field::new("sources", "Sources", Shape::Sources, "Java files, for either of Hadoop's APIs."),
        Field::new("mapper", "Mapper", Shape::Text, "The name of its class.").required(),
        Field::new("combiner", "Combiner", Shape::Text, "A Reducer that also runs after each map."),
        Field::new("reducer", "Reducer", Shape::Text, "Without one, the mapper's output is the job's."),
        map_reduce::MAPS,
        map_reduce::REDUCES,
        map_reduce::SETTINGS,
        map_reduce::JARS,
        map_reduce::COLUMNS.required(),
    ],
    lower,
};

fn lower(node: &mut Node) -> Relation {
    let files = node.field("sources").entries();
    let sources = files.map(|(name, place)| (name.into(), place.value.text().unwrap_or_default().into())).collect();
    for (name, place) in node.field("sources").entries().filter(|(name, _)| !is_source_name(name)) {
        let fix = Some(format!("{name}.java")).filter(|name| is_source_name(name));
        node.report().add_fixable(place, Problem::bad_source_name(name), fix.map(|it| Edit::RenameField(it.into())));
    }
    let [mapper, combiner, reducer] = ["mapper", "combiner", "reducer"].map(|field| class_name(node, field));
    let folders = Folders::of(node);
    let invocation = map_reduce::invocation(node, &folders, |node, place| node.template(place));
    let reduces = node.field("reduces");
    if reducer.is_some() && invocation.reduces == Some(0) {
        node.report().add_fixable(reduces, Problem::reducer_never_runs(), Some(Edit::Remove));
    } else if combiner.is_some() && reducer.is_none() && invocation.reduces.is_none_or(|count| count == 0) {
        let place = node.field("combiner");
        node.report().add_fixable(place, Problem::no_effect("combiner", "the job has no reduces"), Some(Edit::Remove));
    }
    let code = Code::Java { sources, mapper: mapper.unwrap_or_default(), combiner, reducer };
    map_reduce::lower(node, folders, Some(code), invocation)
}

/// It may have its package's folders before it.
fn is_source_name(name: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_$-".contains(c));
    name.strip_suffix(".java").is_some_and(|stem| stem.split('/').all(is_word))
}
