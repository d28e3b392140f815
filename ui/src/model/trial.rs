//! Running up to a node: a workflow of only what that node needs, which shows the node's first rows.

use drover_compiler::{Document, Path, Value};
use drover_protocol::{Job, Role};
use ecow::{EcoString, eco_format};

use super::{graph, scene};

const ROWS: i64 = 100;

#[derive(Clone)]
pub struct Trial {
    pub workflow: Document,
    node: EcoString,
    /// The nodes that were added, each with the output that it shows.
    helpers: Vec<(EcoString, String)>,
}

impl Trial {
    /// The rows pass through a table that is dropped at the end, since only that holds any value. `unique` names it.
    pub fn new(whole: &Document, name: &EcoString, unique: &str) -> Self {
        let (mut workflow, needed, node) = (whole.clone(), graph::upstream(whole, name), graph::node(whole, name));
        for (other, _) in whole.nodes().iter().filter(|(it, node)| !needed.contains(it) && scene::kind(node) != "set") {
            workflow.remove(&Path::node(other));
        }
        let needs_help = scene::kind(node) != "store" && !(scene::has_program(node) && node.get("columns").is_null());
        let mut helpers = Vec::new();
        for (index, outlet) in graph::outlets(name, node).filter(|_| needs_help).enumerate() {
            let mut add = |stem: &str, input: &str, fields: Vec<(&str, Value)>| {
                let helper = graph::fresh_name(&workflow, stem);
                let wiring = [("inputs", Value::list([input.into()]))];
                workflow.set(&Path::node(&helper), Value::object(fields.into_iter().chain(wiring)));
                helpers.push((helper.clone(), outlet.to_string()));
                helper
            };
            let limit = vec![("kind", "limit".into()), ("count", ROWS.into()), ("engine", "hive".into())];
            let first = add("first_rows", &outlet.to_string(), limit);
            let store = vec![
                ("kind", "store".into()),
                ("engine", "hive".into()),
                ("table", eco_format!("drover_trial_{unique}_{index}").as_str().into()),
                ("format", Value::object([("kind", "orc".into())])),
                ("managed", true.into()),
                ("dropAtEnd", true.into()),
            ];
            add("trial", &first, store);
        }
        Self { workflow, node: name.clone(), helpers }
    }

    /// The user knows nothing of the added nodes, so their steps become those of the node, and publish nothing.
    pub fn adopt(&self, job: &mut Job) {
        let output = |name: &str| self.helpers.iter().find(|(helper, _)| helper == name).map(|(_, output)| output);
        for step in &mut job.steps {
            let origins = step.action.statements_mut().iter_mut().flat_map(|statement| &mut statement.origins);
            origins.filter(|it| output(&it.node).is_some()).for_each(|it| it.node = self.node.to_string());
            let Some((helper, output)) = step.node.as_ref().and_then(|name| Some((name, output(name)?))) else {
                continue;
            };
            step.title = step.title.replace("Store ", "Compute ").replace(helper, output);
            step.node = Some(if step.role == Role::Show { output.clone() } else { self.node.to_string() });
            if step.role == Role::Publish {
                step.role = Role::Stage;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use drover_compiler::{Options, check};

    use super::*;

    fn job_up_to(name: &str) -> Job {
        let file = r#"{"drover": 1, "nodes": {
            "a": {"kind": "read", "table": "a", "columns": [{"name": "n", "type": "int"}]},
            "fast": {"kind": "set", "settings": {"a.b": "c"}},
            "by": {"kind": "split", "inputs": ["a"],
                "outputs": [{"name": "big", "condition": "n > 1"}, {"name": "rest"}]},
            "kept": {"kind": "store", "inputs": ["by.big"], "table": "kept"},
            "broken": {"kind": "where", "inputs": ["kept"]}}}"#;
        let trial = Trial::new(&Document::parse(file).unwrap(), &name.into(), "x");
        let mut job = check(&trial.workflow, &Options::default()).job(true).unwrap();
        trial.adopt(&mut job);
        job
    }

    fn nodes(job: &Job, role: Role) -> Vec<&str> {
        job.steps.iter().filter(|step| step.role == role).filter_map(|step| step.node.as_deref()).collect()
    }

    #[test]
    fn each_output_is_shown_and_only_a_store_on_the_way_is_published() {
        let job = job_up_to("by");
        assert_eq!((nodes(&job, Role::Show), nodes(&job, Role::Publish)), (vec!["by.big", "by.rest"], vec![]));
        let text = serde_json::to_string(&job).unwrap();
        assert!(text.contains("a.b=c") && !text.contains("kept"), "{text}");
        let job = job_up_to("kept");
        assert_eq!([Role::Show, Role::Publish].map(|role| nodes(&job, role)), [["kept"], ["kept"]]);
    }
}
