//! Chooses the drafts that the workflow needs, and the statements that stay as they are written.
//!
//! An alias lasts only for one `script` node. So a STORE that no components can do is kept with all that leads to it.

use std::collections::BTreeSet;

use drover_compiler::{Options, Value};
use ecow::EcoString;
use foldhash::HashMap;

use super::lower::{Lessons, Lowering};
use super::script::ast::Step;
use super::script::{Script, Statement};
use crate::builder::{Builder, record, text, texts};
use crate::limits;
use crate::report::Finding;

pub enum Setback {
    /// There are new [`Lessons`].
    Again,
    /// Only the whole script as it is written is sure to do the same, because of this statement.
    KeepAll(usize, Finding),
}

/// What the workflow does, in the order of the script.
enum Part {
    /// The drafts that a statement ends in.
    Ends(usize),
    /// The statements of a `script` node.
    Kept(BTreeSet<usize>),
}

pub struct Assembly<'a, 'b> {
    script: &'a Script,
    lowering: &'a Lowering<'a, 'b>,
    parts: Vec<Part>,
    /// By draft.
    is_needed: Vec<bool>,
    /// By statement.
    is_kept: Vec<bool>,
}

impl<'a, 'b> Assembly<'a, 'b> {
    pub fn of(script: &'a Script, lowering: &'a Lowering<'a, 'b>, lessons: &mut Lessons) -> Result<Self, Setback> {
        let (is_needed, is_kept) = (vec![false; lowering.drafts.len()], vec![false; script.statements.len()]);
        let mut assembly = Self { script, lowering, parts: Vec::new(), is_needed, is_kept };
        assembly.choose_parts()?;
        let mut open: Vec<usize> = Vec::new();
        for part in &assembly.parts {
            open.extend(if let Part::Ends(statement) = part { &lowering.outcomes[*statement].ends[..] } else { &[] });
        }
        while let Some(draft) = open.pop() {
            if !std::mem::replace(&mut assembly.is_needed[draft], true) {
                open.extend(&lowering.drafts[draft].inputs);
            }
        }
        // Components and a script would each take their own chance.
        let drawn = lowering.drafts.iter().zip(&assembly.is_needed).filter(|(_, is_needed)| **is_needed);
        let is_shared = |index: &usize| assembly.is_kept[*index] && lowering.outcomes[*index].is_by_chance;
        let shared: Vec<usize> = drawn.map(|(draft, _)| draft.statement).filter(is_shared).collect();
        lessons.refused.extend(shared.iter().map(|index| (*index, Finding::shared_chance())));
        if shared.is_empty() { Ok(assembly) } else { Err(Setback::Again) }
    }

    fn choose_parts(&mut self) -> Result<(), Setback> {
        let (statements, outcomes) = (&self.script.statements, &self.lowering.outcomes);
        let is_refused = |index: usize| outcomes[index].refusal.is_some();
        // A refused statement that nothing needs is kept too, so that it is not lost.
        let mut is_followed = vec![false; statements.len()];
        for (index, statement) in statements.iter().enumerate().rev() {
            if is_refused(index) || is_followed[index] {
                statement.needs.iter().for_each(|need| is_followed[*need] = true);
            }
        }
        let (mut preamble, mut room, mut is_open) = (Vec::new(), limits::WORKFLOW_BYTES, false);
        for (index, statement) in statements.iter().enumerate() {
            if statement.is_preamble {
                preamble.push(index);
            }
            let (outcome, has_effect) = (&outcomes[index], statement.has_effect());
            for step in &statement.steps {
                match step {
                    Step::Shell(word, _) if ["cd", "quit", "run"].contains(&word.as_str()) => {
                        return Err(Setback::KeepAll(index, Finding::no_component(word)));
                    }
                    Step::Exec => is_open = false,
                    _ => {}
                }
            }
            if !is_refused(index) {
                if !outcome.ends.is_empty() && (has_effect || !is_followed[index]) {
                    self.parts.push(Part::Ends(index));
                    is_open &= !has_effect;
                }
                continue;
            } else if !has_effect && is_followed[index] || outcome.replaced_by.is_some_and(|store| !is_refused(store)) {
                continue;
            }
            let earlier = self.parts.iter().rposition(|part| matches!(part, Part::Kept(_))).filter(|_| is_open);
            let mut kept = match earlier.map(|earlier| self.parts.remove(earlier)) {
                Some(Part::Kept(kept)) => kept,
                _ => BTreeSet::new(),
            };
            let is_command = matches!(statement.steps[..], [Step::Shell(..)]);
            let mut open = [&[index][..], if is_command { &[][..] } else { &preamble }].concat();
            while let Some(own) = open.pop() {
                room = room.saturating_sub(1);
                if !kept.insert(own) {
                    continue;
                }
                room = room.saturating_sub(statements[own].text.len());
                if room == 0 || own != index && statements[own].has_effect() {
                    return Err(Setback::KeepAll(index, self.reason(own).unwrap_or_else(Finding::too_intricate)));
                }
                self.is_kept[own] = true;
                open.extend(if is_command { &[][..] } else { &statements[own].needs });
            }
            self.parts.push(Part::Kept(kept));
            is_open = true;
        }
        Ok(())
    }

    fn reason(&self, statement: usize) -> Option<Finding> {
        self.lowering.outcomes[statement].refusal.as_ref()?.0.clone()
    }

    /// Adds the nodes. Gives the statement of each that is a component, which for the Set is none.
    pub fn build(&self, builder: &mut Builder) -> HashMap<EcoString, Option<usize>> {
        let (script, lowering, mut origins) = (self.script, self.lowering, HashMap::default());
        let mut notes = self.notes(builder);
        declare(script, &lowering.parameter_types, builder);
        lowering.required_parameters.iter().for_each(|name| builder.parameter(name, "string", None));
        if lowering.has_relative_paths && !script.parameters.open.contains_key(Options::WORKING_FOLDER) {
            builder.parameter(Options::WORKING_FOLDER, "string", None);
            builder.remark(0, Finding::relative_paths(Options::WORKING_FOLDER));
        }
        if !(lowering.settings.is_empty() && lowering.jars.is_empty() && lowering.functions.is_empty()) {
            let mut seen = foldhash::HashSet::default();
            let node = record([
                ("kind", text("set")),
                ("engine", text("pig")),
                ("settings", Value::object(lowering.settings.iter().map(|(key, value)| (key.as_str(), text(value))))),
                ("resources", texts(lowering.jars.iter().filter(|jar| seen.insert(*jar)))),
                ("functions", Value::list(lowering.functions.values().cloned())),
            ]);
            notes.remove(&Owner::Set).iter().flatten().for_each(|comment| builder.comment(comment));
            origins.insert(builder.add("settings", node), None);
        }
        let (mut is_added, mut is_told) = (vec![false; lowering.drafts.len()], vec![false; script.statements.len()]);
        for part in &self.parts {
            match part {
                Part::Ends(statement) => {
                    let mut open = lowering.outcomes[*statement].ends.clone();
                    let mut new = BTreeSet::new();
                    while let Some(draft) = open.pop() {
                        if !std::mem::replace(&mut is_added[draft], true) {
                            new.insert(draft);
                            open.extend(&lowering.drafts[draft].inputs);
                        }
                    }
                    for index in new {
                        let draft = &lowering.drafts[index];
                        notes
                            .remove(&Owner::Draft(index))
                            .iter()
                            .flatten()
                            .for_each(|comment| builder.comment(comment));
                        builder.put(&draft.name, draft.node.clone());
                        for store in draft.after.iter().filter(|store| self.is_needed[**store]) {
                            builder.after(&draft.name, &lowering.drafts[*store].name);
                        }
                        origins.insert(draft.name.clone(), Some(draft.statement));
                    }
                }
                Part::Kept(kept) => self.keep(kept, &mut is_told, builder),
            }
        }
        origins
    }

    fn keep(&self, kept: &BTreeSet<usize>, is_told: &mut [bool], builder: &mut Builder) {
        let statements = || kept.iter().map(|index| &self.script.statements[*index]);
        let wanted = statements().rev().find_map(|statement| match statement.steps.last() {
            Some(Step::Store { input, .. } | Step::Dump(input) | Step::Shell(input, _)) => Some(input),
            _ => statement.defines.first(),
        });
        let has_folder = self.lowering.has_relative_paths;
        let start = if has_folder { format!("cd ${{{}}};\n", Options::WORKING_FOLDER) } else { String::new() };
        let node =
            record([("kind", text("script")), ("engine", text("pig")), ("text", text(start + &written(statements())))]);
        let name = builder.add(&format!("run_{}", wanted.map_or("script", |name| name)), node);
        let mut has_reason = false;
        for (&index, statement) in kept.iter().zip(statements()) {
            let Some(reason) = self.reason(index) else { continue };
            if !std::mem::replace(&mut is_told[index], true) || !has_reason && kept.last() == Some(&index) {
                builder.remark_on(&name, statement.fault.as_ref().map_or(statement.place, |(place, _)| *place), reason);
            }
            has_reason = true;
        }
    }

    /// Reports on the statements that are components, and finds the node for each comment. A statement without a node
    /// leaves its comments to the next, and one that has no part in the workflow becomes a comment itself.
    fn notes(&self, builder: &mut Builder) -> HashMap<Owner, Vec<String>> {
        let (script, lowering) = (self.script, self.lowering);
        let needed = lowering.drafts.iter().enumerate().filter(|(index, _)| self.is_needed[*index]);
        let last_drafts: HashMap<usize, usize> = needed.map(|(index, draft)| (draft.statement, index)).collect();
        let mut is_used = vec![false; script.statements.len()];
        script.statements.iter().flat_map(|statement| &statement.needs).for_each(|need| is_used[*need] = true);
        let (mut notes, mut waiting) = (HashMap::<Owner, Vec<String>>::default(), Vec::new());
        let mut last = None;
        script.note.iter().for_each(|comment| builder.comment(comment));
        for (index, (statement, outcome)) in script.statements.iter().zip(&lowering.outcomes).enumerate() {
            let draft = last_drafts.get(&index).copied();
            if self.is_kept[index] && draft.is_none() {
                continue;
            }
            waiting.extend(statement.comments.iter().cloned());
            for finding in outcome.remarks.iter().cloned() {
                match draft {
                    Some(draft) => builder.remark_on(&lowering.drafts[draft].name, statement.place, finding),
                    None => builder.remark(statement.place, finding),
                }
            }
            let owner = match &statement.steps[..] {
                _ if draft.is_some() => draft.map(Owner::Draft),
                [Step::Set(..) | Step::Jar(_)] => Some(Owner::Set),
                [Step::Define(name, _) | Step::Functions(name, _)] if lowering.used_definitions.contains(name) => None,
                [] if is_used[index] => None,
                [] | [Step::Look | Step::Define(..) | Step::Functions(..)] if statement.place.file == 0 => {
                    builder.remark(
                        statement.place,
                        Finding::only_noted(statement.text.lines().next().unwrap_or_default()),
                    );
                    waiting.push(statement.text.clone());
                    last.filter(|_| matches!(statement.steps[..], [Step::Look]))
                }
                _ => None,
            };
            match owner {
                Some(owner) => notes.entry(owner).or_default().append(&mut waiting),
                None if matches!(statement.steps[..], [] | [Step::Define(..) | Step::Functions(..)]) => {
                    waiting.drain(..).for_each(|comment| builder.comment(&comment))
                }
                None => {}
            }
            last = owner.or(last);
        }
        waiting.iter().for_each(|comment| builder.comment(comment));
        builder.note_workflow();
        notes
    }
}

/// A node that takes comments.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Owner {
    Set,
    Draft(usize),
}

fn declare(script: &Script, types: &HashMap<EcoString, &'static str>, builder: &mut Builder) {
    for (name, default) in &script.parameters.open {
        builder.parameter(name, types.get(name).unwrap_or(&"string"), default.as_deref());
    }
    script.remarks.iter().for_each(|(place, finding)| builder.remark(*place, finding.clone()));
}

/// The statements with their comments.
fn written<'s>(statements: impl Iterator<Item = &'s Statement>) -> String {
    let mut lines = Vec::new();
    for statement in statements {
        lines.extend(statement.comments.iter().flat_map(|it| it.lines()).map(|line| format!("-- {}", line.trim())));
        lines.push(statement.text.clone());
    }
    lines.join("\n")
}

/// The whole script as one node.
pub fn keep_all(script: &Script, (statement, reason): (usize, Finding), builder: &mut Builder) {
    script.note.iter().for_each(|comment| builder.comment(comment));
    builder.note_workflow();
    declare(script, &HashMap::default(), builder);
    let place = script.statements.get(statement).map(|statement| statement.place).unwrap_or_default();
    let name = builder.keep("script", &written(script.statements.iter()), place, reason);
    for (place, finding) in script.statements.iter().filter(|it| it.is_broken()).filter_map(|it| it.fault.clone()) {
        builder.remark_on(&name, place, finding);
    }
}
