//! Looking at one node: a workflow that ends there and writes nothing, and the steps that lead up to its query.

use drover_protocol::{Action, Job, Purpose, Role, Step};

use crate::hive::Text;
use crate::mixed::is_lasting;
use crate::plan::{NodeId, Op, Plan, Rest};
use crate::syntax::quote_name;
use crate::{Checked, Diagnostic, Document, Goal, Options, Path, Severity, Value, check, spec};

/// Which nodes `node` comes from, itself among them.
pub fn upstream(plan: &Plan, node: NodeId, before: impl Fn(NodeId) -> Vec<NodeId>) -> Vec<bool> {
    let (mut is_reached, mut open) = (vec![false; plan.nodes.len()], vec![node]);
    while let Some(node) = open.pop() {
        if !std::mem::replace(&mut is_reached[node], true) {
            open.extend(before(node));
        }
    }
    is_reached
}

/// The nodes that give `name` its rows, in forms that only read. With them come the Sets, and the Scripts before it.
pub fn harmless_up_to(whole: &Document, options: &Options, name: &str) -> Result<Document, String> {
    let plan = check(whole, options).plan();
    let last = plan.find(name).ok_or_else(|| format!("There is no node `{name}`."))?;
    let fields = |node: NodeId| &whole.nodes()[node].1;
    let is = |node: NodeId, kind: &str| spec::component_of(fields(node)).is_some_and(|it| it.kind == kind);
    let inputs = |node: NodeId| {
        let names = fields(node).get("inputs").items().iter().filter_map(Value::as_str);
        names.filter_map(|input| plan.find(crate::components::split_input(input).0)).collect()
    };
    let (gives_rows, is_needed) =
        (upstream(&plan, last, inputs), upstream(&plan, last, |it| plan.nodes[it].needs.clone()));
    let (mut document, mut script) = (whole.clone(), None::<Value>);
    let scripts = plan.order.iter().filter(|&&node| is_needed[node] && is(node, "script"));
    let others = (0..plan.nodes.len()).filter(|&node| !is_needed[node] || !is(node, "script"));
    for node in scripts.copied().chain(others) {
        let path = Path::node(&plan.nodes[node].name);
        let mut own = match () {
            () if gives_rows[node] && (is(node, "store") || is(node, "assert")) => passed_on(&plan, node, fields(node)),
            () if gives_rows[node] || is(node, "set") || is_needed[node] && is(node, "script") => fields(node).clone(),
            () => {
                document.remove(&path);
                continue;
            }
        };
        let defines_table = is(node, "read") && !own.get("location").is_null();
        for field in ["after", "managed", "dropAtEnd"].into_iter().chain(defines_table.then_some("table")) {
            own.remove(&[field.into()]);
        }
        if let Some(script) = script.as_ref().filter(|_| !is(node, "set")) {
            own.set(&["after".into()], Value::list([script.clone()]));
        }
        if is(node, "script") {
            script = Some(Value::Text(plan.nodes[node].name.clone()));
        }
        document.set(&path, own);
    }
    Ok(document)
}

/// A Select of the rows that a Store or an Assert hands on.
fn passed_on(plan: &Plan, node: NodeId, fields: &Value) -> Value {
    let kept = ["inputs", "engine"].into_iter().filter(|field| !fields.get(field).is_null());
    let mut select =
        Value::object(kept.map(|field| (field, fields.get(field).clone())).chain([("kind", "select".into())]));
    let target = plan.operators.iter().filter(|it| it.node == node).map(|it| &it.op).find_map(Op::target);
    if let Some(storage) = target.map(|it| &it.storage).filter(|_| plan.nodes[node].rows.rest == Rest::None) {
        let column = |(index, column): (usize, &crate::Column)| {
            let fixed = index.checked_sub(storage.width()).and_then(|key| storage.partitions[key].as_ref());
            let name = Value::Text(quote_name(&column.name));
            let expr = fixed.map_or(name.clone(), |value| Text(value).to_string().as_str().into());
            Value::object([("expr", expr), ("name", name), ("type", format!("{:#}", column.data_type).as_str().into())])
        };
        select.set(&["columns".into()], Value::list(storage.schema.iter().enumerate().map(column)));
    }
    select
}

/// Checks such a workflow. It has no Store, which a warning would say.
pub fn checked(document: &Document, options: &Options) -> Result<Checked, String> {
    let checked = check(document, options);
    let worded = |error: &Diagnostic| match &error.node {
        Some(node) => format!("`{node}` has an error. {}", error.message()),
        None => error.message(),
    };
    match (checked.diagnostics.iter().find(|it| it.severity() == Severity::Error), checked.unbound.first()) {
        (Some(error), _) => Err(worded(error)),
        (_, Some(name)) => Err(format!("`{name}` needs a value.")),
        _ => Ok(checked),
    }
}

/// The steps of the parts that end in a query, without their checks. On Hive such a query has the role `Show` and the
/// purpose `Whole`. On Pig it is a `DUMP`, among statements that are still to be sifted.
pub fn job(checked: &Checked, name: String) -> Job {
    let mut steps = checked.backend.lane(Goal::Draft).steps;
    let is_dump = |step: &Step| step.action.statements().iter().any(|it| it.text.starts_with("DUMP "));
    let is_on_pig = |step: &Step| matches!(step.action, Action::Pig { .. });
    let is_end =
        |step: &Step| if is_on_pig(step) { step.role == Role::Stage && is_dump(step) } else { step.role == Role::Show };
    let lanes = Vec::from_iter(steps.iter().filter(|step| is_end(step)).map(|step| step.lane));
    steps.retain(|step| {
        lanes.contains(&step.lane) && if is_on_pig(step) { is_end(step) } else { step.role != Role::Check }
    });
    for step in &mut steps {
        let Action::Hive { statements, .. } = &mut step.action else { continue };
        match step.role {
            Role::Publish => {
                statements.retain(|it| is_lasting(&it.text));
                step.role = Role::Prepare;
            }
            Role::Show => statements
                .iter_mut()
                .filter(|it| it.purpose == Purpose::Work && !is_lasting(&it.text))
                .for_each(|it| it.purpose = Purpose::Whole),
            _ => {}
        }
    }
    steps.retain(|step| !step.action.statements().is_empty());
    // The first failure skips the rest, and what is cleaned up is dropped only if it exists.
    steps.iter_mut().for_each(|step| step.needs.clear());
    let staging = checked.is_mixed().then(|| checked.whole().origin.staging().to_string());
    let mut job = Job { name, staging, ..checked.job_of(steps) };
    job.staging
        .take_if(|path| !job.steps.iter().flat_map(|it| it.action.statements()).any(|it| it.text.contains(&**path)));
    job
}
