//! Which engine each node runs on.

use ecow::EcoString;

use super::Place;
use crate::components::Component;
use crate::document::Value;
use crate::plan::{Engine, Plan};

fn own_engine(node: &Value) -> Option<Engine> {
    node.get("engine").as_str().and_then(Engine::named)
}

/// Gives each node its engine, and returns those that have work.
pub fn assign(plan: &mut Plan, nodes: &[(EcoString, Value)], components: &[Option<&Component>]) -> Vec<Engine> {
    let all = || nodes.iter().zip(components).filter_map(|((_, node), component)| Some((node, (*component)?)));
    let is_written_for_pig = own_engine(plan.origin.document.root()) == Some(Engine::Pig);
    // Whoever moves a plain Hive workflow to Pig from outside asks for one Pig script, so its tables stay, to be refused.
    let hive_takes_tables = plan.engine == Engine::Hive
        || is_written_for_pig
        || all().any(|(node, it)| it.is_map_reduce() || it.kind != "set" && own_engine(node).is_some());
    let (mut engines, mut has_programs) = (Vec::new(), false);
    for ((info, (_, node)), component) in plan.nodes.iter_mut().zip(nodes).zip(components) {
        let Some(component) = component else { continue };
        if component.kind == "set" {
            info.engine = own_engine(node);
        } else if component.is_map_reduce() {
            has_programs = true;
        } else {
            let engine = match own_engine(node).unwrap_or(plan.engine) {
                Engine::Pig if hive_takes_tables && Place::new(node).get("table").is_set() => Engine::Hive,
                engine => engine,
            };
            info.engine = Some(engine);
            engines.extend(Some(engine).filter(|engine| !engines.contains(engine)));
        }
    }
    // The workflow's own engine passes rows from one program to the next.
    engines.extend(Some(plan.engine).filter(|own| (has_programs || engines.is_empty()) && !engines.contains(own)));
    plan.is_mixed = has_programs || engines.len() > 1;
    if !plan.is_mixed {
        plan.engine = engines[0];
    }
    engines
}
