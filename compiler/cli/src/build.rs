//! `drover build`: has a gateway build a workflow's programs, whatever is wrong with its other nodes.

use drover_compiler::components::Component;
use drover_compiler::{Checked, Severity, check, spec};

use crate::arguments::Binding;
use crate::output::{FAULT, Outcome, WRONG_CALL, fail};
use crate::run::{self, RunOptions};
use crate::{ensure_ready, load};

pub fn build(argument: &str, node: Option<&str>, binding: &Binding, gateway: &RunOptions, json: bool) -> Outcome {
    let (flow, mut options) = load(argument, binding, json)?;
    let nodes = flow.document.nodes().iter().filter(|(name, _)| node.is_none_or(|node| node == name.as_str()));
    let programs = nodes.filter(|(_, node)| spec::component_of(node).is_some_and(Component::is_map_reduce));
    let programs: Vec<_> = programs.map(|(name, _)| name).collect();
    if programs.is_empty() {
        return Err(match node {
            Some(node) => fail(WRONG_CALL, format_args!("{} has no MapReduce node called {node}", flow.name)),
            None => fail(FAULT, "there is nothing to build: the workflow has no MapReduce node"),
        });
    }
    let whole_job = |checked: &Checked| checked.build_job(node).filter(|job| job.steps.len() == programs.len());
    let mut checked = check(&flow.document, &options);
    if whole_job(&checked).is_none() && !checked.unbound.is_empty() {
        let offered = run::offered_parameters(gateway)?.into_iter();
        options.parameters.extend(offered.filter(|(name, _)| checked.unbound.iter().any(|unbound| unbound == name)));
        checked = check(&flow.document, &options);
    }
    if let Some(job) = whole_job(&checked) {
        return run::run(&job, flow.folder(), gateway, &Default::default(), json);
    }
    // Mistakes elsewhere show only if they may be what holds a program up, as one in a parameter does.
    if !checked.diagnostics.iter().any(|it| it.severity() == Severity::Error && it.node.is_none()) {
        checked.diagnostics.retain(|found| found.node.as_ref().is_some_and(|node| programs.contains(&node)));
    }
    ensure_ready(&flow, &checked, &[], json).and(Err(FAULT.into()))
}
