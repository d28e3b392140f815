//! The open workflow with its past and future. Copies of a document share memory, so a step is a whole copy.

use std::collections::VecDeque;
use std::mem::replace;

use drover_compiler::{Document, Path};

use super::command::Command;

const MAX_STEPS: usize = 500;

#[derive(Debug, Default)]
pub struct History {
    present: Document,
    past: VecDeque<Document>,
    future: Vec<Document>,
    /// Where the run of edits that made the last step took place, while it lasts.
    run: Option<Path>,
}

impl History {
    pub fn new(present: Document) -> Self {
        Self { present, ..Self::default() }
    }

    pub fn document(&self) -> &Document {
        &self.present
    }

    /// Edits in a row with the same `run`, such as keystrokes in one field, make one step.
    pub fn apply(&mut self, command: Command, run: Option<Path>) {
        let before = self.present.clone();
        command.apply(&mut self.present);
        if self.present == before {
            return;
        }
        self.future.clear();
        let continues = run.is_some() && run == self.run;
        self.run = run;
        if !continues {
            self.past.push_back(before);
            self.past.drain(..self.past.len().saturating_sub(MAX_STEPS));
        } else if self.past.back() == Some(&self.present) {
            // The run came back to where it began, so there is nothing to undo.
            self.past.pop_back();
            self.end_run();
        }
    }

    pub fn end_run(&mut self) {
        self.run = None;
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn undo(&mut self) {
        self.end_run();
        if let Some(earlier) = self.past.pop_back() {
            self.future.push(replace(&mut self.present, earlier));
        }
    }

    pub fn redo(&mut self) {
        self.end_run();
        if let Some(later) = self.future.pop() {
            self.past.push_back(replace(&mut self.present, later));
        }
    }
}

#[cfg(test)]
mod tests {
    use drover_compiler::{Value, components};
    use proptest::prelude::*;

    use super::*;
    use crate::model::clipboard;
    use crate::model::geometry::Point;
    use crate::model::graph::{self, Outlet, Port, Wire};
    use crate::model::insertion::{self, Site};
    use crate::model::selection::Selection;

    fn type_name(history: &mut History, texts: &[&str]) {
        let path = Path::default().then("name");
        texts.iter().for_each(|&text| history.apply(Command::Set(path.clone(), text.into()), Some(path.clone())));
        history.end_run();
    }

    #[test]
    fn a_run_of_typing_is_one_step_unless_it_changes_nothing() {
        let mut history = History::default();
        type_name(&mut history, &["a", "ab"]);
        type_name(&mut history, &["abc", "abcd"]);
        type_name(&mut history, &["abcde", "abcd"]);
        history.undo();
        assert_eq!(history.document().root().get("name").as_str(), Some("ab"));
        history.undo();
        assert_eq!(history.document(), &Document::default());
        assert!(!history.can_undo());
    }

    /// Turns dice into a command that the editor could send for `document`.
    fn command(document: &Document, [action, first, second, third]: [usize; 4]) -> Command {
        let nodes = document.nodes();
        let pick = |die: usize| nodes[die % nodes.len()].0.clone();
        let at = Point::new(first as f64, second as f64);
        let wires: Vec<_> = graph::wires(document).collect();
        if nodes.is_empty() || action % 13 < 2 {
            let kind = if second % 2 == 0 { "split" } else { components::ALL[third % components::ALL.len()].kind };
            return Command::AddNode { name: graph::fresh_name(document, kind), kind, at };
        }
        let is_split = !components::has_plain_output(graph::node(document, &pick(first)));
        let outputs_path = Path::node(&pick(first)).then("outputs");
        let outputs = document.root().at(&outputs_path).items();
        match action % 13 {
            2 => Command::RenameNode { old: pick(first), new: graph::fresh_name(document, "renamed") },
            3 => Command::RemoveNodes([pick(first)].into()),
            4 => Command::Move(vec![(pick(third), at)]),
            5 => Command::Set(Path::node(&pick(first)).then("note"), "a note".into()),
            6 if !wires.is_empty() => Command::Disconnect(wires[first % wires.len()].clone()),
            7 if is_split => {
                let output = Value::object([("name", format!("output_{}", outputs.len()).as_str().into())]);
                Command::Set(outputs_path, Value::list(outputs.iter().cloned().chain([output])))
            }
            8 if !outputs.is_empty() => Command::Remove(outputs_path.then(third % outputs.len())),
            9 if !outputs.is_empty() => Command::RenameOutput {
                node: pick(first),
                index: third % outputs.len(),
                new: format!("o{second}").into(),
            },
            10 if third % 2 == 0 => {
                clipboard::paste(document, clipboard::copy(document, &[pick(first), pick(second)].into())).1
            }
            10 if !wires.is_empty() => {
                let site = Site::Beside(Selection::Wire(wires[first % wires.len()].clone()), at);
                let component = components::ALL[second % components::ALL.len()];
                insertion::add(document, &graph::fresh_name(document, component.kind), component, site)
            }
            _ => {
                let ports = graph::port_count(graph::node(document, &pick(second)));
                let port = Some(third % (ports + 1)).filter(|&port| port < ports).map_or(Port::After, Port::Input);
                let from = graph::free_outlet(document, &pick(first)).unwrap_or(Outlet::plain(&pick(first)));
                Command::Connect(Wire { from, to: pick(second), port })
            }
        }
    }

    fn assert_whole(document: &Document) {
        let names = |field: &str| document.root().get(field).entries().iter().map(|(name, _)| name).collect::<Vec<_>>();
        assert_eq!(names("layout"), names("nodes"));
        let mentions = document.nodes().iter().flat_map(|(_, node)| ["inputs", "after"].map(|f| node.get(f).items()));
        assert_eq!(mentions.flatten().filter(|name| name.as_str() != Some("")).count(), graph::wires(document).count());
        for Outlet { node, output } in graph::wires(document).map(|wire| wire.from) {
            assert!(output.is_none_or(|output| components::ports_of(graph::node(document, &node)).contains(&output)));
        }
        assert_eq!(&Document::parse(&document.to_json()).unwrap(), document);
    }

    proptest! {
        #![proptest_config(crate::model::seeded(100))]

        #[test]
        fn edits_leave_no_loose_names_and_can_all_be_undone_and_redone(
            rolls in prop::collection::vec(prop::array::uniform4(0..1000_usize), 1..60)
        ) {
            let mut history = History::default();
            let mut states = vec![Document::default()];
            for dice in rolls {
                history.apply(command(history.document(), dice), None);
                assert_whole(history.document());
                states.push(history.document().clone());
            }
            states.dedup();
            for state in states.iter().rev().skip(1) {
                history.undo();
                prop_assert_eq!(history.document(), state);
            }
            prop_assert!(!history.can_undo());
            for state in &states[1..] {
                history.redo();
                prop_assert_eq!(history.document(), state);
            }
        }
    }
}
