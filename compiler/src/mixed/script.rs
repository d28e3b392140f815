//! A mixed workflow's steps one after another, for people to read.

use drover_protocol::{Code as Kind, Invocation};

use super::{MAP_REDUCE, Mixed, Work};
use crate::plan::{MapReduce, Op, OperatorId, Plan};
use crate::text::{self, Code, count_lines, joined};
use crate::{Goal, Lines, Part, Script};

impl Mixed {
    pub(super) fn parts_as_script(&self, goal: Goal) -> Script {
        self.with_parts(goal, |parts| {
            let mut top = Code::default();
            top.comment(&self.plan.name, "").comment(&self.plan.note, "");
            top.comment("This workflow has several parts, which only a gateway can run.", "");
            let mut all = Script { text: top.text, ..Script::default() };
            let mut lines = count_lines(&all.text);
            // For each part, the numbers of those with work that it stands for.
            let mut numbers = Vec::<Vec<usize>>::new();
            for part in parts {
                let (script, engine, name) = match &part.work {
                    Work::Engine(it) => (it.script(goal), it.plan().engine.word(), format!("{:?}", it.plan().engine)),
                    Work::Program(id) => (description(&self.plan, *id), MAP_REDUCE, "MapReduce".into()),
                };
                let mut after: Vec<usize> = part.needs.iter().flat_map(|&need| &numbers[need]).copied().collect();
                after.sort_unstable();
                after.dedup();
                if script.text.is_empty() {
                    numbers.push(after);
                    continue;
                }
                let number = all.parts.len() + 1;
                let after =
                    if after.is_empty() { String::new() } else { format!(", after {}", joined(after, " and ")) };
                all.parts.push(Part { first_line: if number == 1 { 1 } else { lines + 2 }, engine });
                all.text += &format!("\n-- ==== Part {number}, on {name}{after} ====\n\n");
                lines += 3;
                let moved = |own: Lines| Lines { first: own.first + lines, last: own.last + lines, ..own };
                all.origins.extend(script.origins.into_iter().map(moved));
                all.text += &script.text;
                lines += count_lines(&script.text);
                numbers.push(vec![number]);
            }
            all
        })
    }
}

fn description(plan: &Plan, id: OperatorId) -> Script {
    let (node, mut code) = (plan.operators[id].node, Code::default());
    code.origin(node).comment(&format!("Run {}", plan.nodes[node].name), "").comment(&plan.nodes[node].note, "");
    if let Op::MapReduce(program) = &plan.operators[id].op {
        for (label, value) in facts(program) {
            code.comment(&format!("  {label}: {}", text::one_line(&value)), "");
        }
    }
    text::script(plan, code)
}

fn facts(MapReduce { program, invocation }: &MapReduce) -> Vec<(&'static str, String)> {
    let mut facts = Vec::new();
    let mut add = |label, values: &mut dyn Iterator<Item = String>| facts.extend(values.map(|value| (label, value)));
    match program.as_ref().map(|program| &program.code) {
        Some(Kind::Java { mapper, combiner, reducer, .. }) => {
            add("mapper", &mut [mapper.clone()].into_iter());
            add("combiner", &mut combiner.iter().cloned());
            add("reducer", &mut reducer.iter().cloned());
        }
        Some(Kind::Jar { jar, main_class }) => {
            add("jar", &mut [jar.clone()].into_iter());
            add("main class", &mut main_class.iter().cloned());
        }
        None => {}
    }
    let Invocation { arguments, inputs, output, maps, reduces, settings, .. } = invocation;
    add("extra jar", &mut program.iter().flat_map(|program| program.jars.iter().cloned()));
    add("argument", &mut arguments.iter().cloned());
    add("maps", &mut maps.iter().map(u32::to_string));
    add("reduces", &mut reduces.iter().map(u32::to_string));
    add("setting", &mut settings.iter().map(|(key, value)| format!("{key}={value}")));
    add("input", &mut inputs.iter().cloned());
    add("output", &mut output.iter().cloned());
    facts
}
