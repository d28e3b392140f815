//! What the gateway said of programs. A result is found by what was built, so an edit hides it and an undo shows it.

use drover_compiler::{Document, Value};
use drover_protocol::{SourceProblem, StepState};

use super::graph;
use super::run::{Run, Worker};

const KEPT: usize = 50;

#[derive(Clone, Debug, PartialEq)]
pub struct Build {
    /// The node as it was.
    node: Value,
    pub has_succeeded: bool,
    pub failure: Option<String>,
    pub problems: Vec<SourceProblem>,
    main_classes: Vec<String>,
}

/// The latest last.
#[derive(Default)]
pub struct Builds(Vec<Build>);

impl Builds {
    /// Takes the builds that have ended in a run of `workflow`.
    pub fn record(&mut self, run: &Run, workflow: &Document) {
        for (index, step) in run.steps.iter().enumerate().filter(|(_, step)| step.worker == Worker::Build) {
            let (Some(name), Some(state @ (StepState::Succeeded | StepState::Failed))) = (&step.node, step.state)
            else {
                continue;
            };
            let node = graph::node(workflow, name);
            self.0.retain(|build| !is_same_program(&build.node, node));
            self.0.push(Build {
                node: node.clone(),
                has_succeeded: state == StepState::Succeeded,
                failure: run.failure().filter(|it| it.step == Some(index)).map(|it| it.message.clone()),
                problems: step.problems.clone(),
                main_classes: step.main_classes.clone(),
            });
        }
        self.0.drain(..self.0.len().saturating_sub(KEPT));
    }

    pub fn of(&self, node: &Value) -> Option<&Build> {
        self.0.iter().find(|build| is_same_program(&build.node, node))
    }

    /// They depend on the jar alone, and so outlast the choice of one of them.
    pub fn main_classes(&self, node: &Value) -> &[String] {
        let latest = self.0.iter().rfind(|build| build.node.get("jar") == node.get("jar"));
        latest.map_or(&[], |build| &build.main_classes)
    }

    /// For when `path` has come to mean another file.
    pub fn forget_users_of(&mut self, path: &str) {
        self.0.retain(|Build { node, .. }| {
            node.get("jars").items().iter().chain([node.get("jar")]).all(|jar| jar.as_str() != Some(path))
        });
    }
}

fn is_same_program(a: &Value, b: &Value) -> bool {
    let fields = ["kind", "sources", "mapper", "combiner", "reducer", "jar", "mainClass", "jars"];
    fields.iter().all(|field| a.get(field) == b.get(field))
}

#[cfg(test)]
mod tests {
    use drover_compiler::{Options, check};
    use drover_protocol::Event;

    use super::*;

    #[test]
    fn a_result_holds_only_for_what_was_built() {
        let file = r#"{"drover": 1, "nodes": {"own": {"kind": "mapReduceJar", "jar": "a.jar"}}}"#;
        let workflow = Document::parse(file).unwrap();
        let (mut run, mut builds) =
            (Run::new(&check(&workflow, &Options::default()).build_job(None).unwrap()), Builds::default());
        run.apply(Event::MainClasses { step: 0, classes: vec!["A".into(), "B".into()] });
        run.apply(Event::Step { step: 0, state: StepState::Failed });
        builds.record(&run, &workflow);
        let known = |builds: &Builds, field: &str| {
            let mut node = graph::node(&workflow, "own").clone();
            node.set(&[field.into()], "B".into());
            (builds.of(&node).is_some(), builds.main_classes(&node).len())
        };
        assert_eq!(
            ["note", "mainClass", "jar"].map(|field| known(&builds, field)),
            [(true, 2), (false, 2), (false, 0)]
        );
        builds.forget_users_of("a.jar");
        assert_eq!(known(&builds, "note"), (false, 0));
    }
}
