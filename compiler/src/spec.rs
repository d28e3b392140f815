//! What a workflow file may hold. The checks, the canonical file, the editor's forms and the reference read this.

use crate::components::{self, Component};
use crate::document::Value;

#[derive(Debug)]
pub struct Field {
    pub name: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub shape: Shape,
    pub required: bool,
    /// Seldom needed: a form may fold it away.
    pub advanced: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Flag,
    /// A whole number from 0, or a text such as `${n}` that gives one.
    Count,
    /// A number from 0 to 1, or a text that gives one.
    Fraction,
    /// One line of text.
    Text,
    /// A separator or marker, which may hold a tab or other control characters.
    Characters,
    /// Prose, as one text or an array of lines.
    Prose,
    /// Statements, as one text or an array of lines.
    Code,
    /// Text that a program gets as it is, even if it is blank.
    Argument,
    /// Java source by file name, each as one text or an array of lines.
    Sources,
    /// The path of a jar.
    Jar,
    /// The name of a class in the node's jar.
    MainClass,
    /// A Hive type.
    Type,
    /// HiveQL, as one text or an array of lines.
    Expression,
    /// One of these words, in any letter case.
    Choice(&'static [&'static str]),
    /// One of these words, or a value of that shape.
    ChoiceOr(&'static [&'static str], &'static Shape),
    /// The name of a node.
    NodeName,
    List(&'static Shape),
    /// A list with an entry for each of the node's inputs. Those at its end may be left out.
    PerInput(&'static Shape),
    Record(&'static [Field]),
    /// An object whose keys the user chooses.
    Map(&'static Shape),
    /// A node: [`NODE`]'s fields and those of its kind.
    Node,
    /// Kept as it is, and never read by the compiler.
    Any,
}

impl Field {
    pub const fn new(name: &'static str, label: &'static str, shape: Shape, help: &'static str) -> Self {
        Self { name, label, help, shape, required: false, advanced: false }
    }

    pub const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub const fn advanced(self) -> Self {
        Self { advanced: true, ..self }
    }
}

const ENGINE: Shape = Shape::Choice(&["hive", "pig"]);

pub const WORKFLOW: &[Field] = &[
    Field::new("$schema", "Schema", Shape::Any, "For text editors."),
    Field::new("drover", "Format version", Shape::Any, "Always 1.").required(),
    Field::new("name", "Name", Shape::Text, "What the workflow is called."),
    Field::new("note", "Note", Shape::Prose, "Becomes the comment at the top of the script."),
    Field::new("engine", "Engine", ENGINE, "Where the workflow runs. `hive` by default.").advanced(),
    Field::new("hiveVersion", "Hive version", Shape::Text, "`4.0`, the default, `3.1` or `2.3`.").advanced(),
    Field::new("timeZone", "Time zone", Shape::Text, "For epoch seconds and the current time. `UTC` by default.")
        .advanced(),
    Field::new("parameters", "Parameters", Shape::Map(&Shape::Record(PARAMETER)), "Values written as `${name}`."),
    Field::new("nodes", "Nodes", Shape::Map(&Shape::Node), "The components, by name."),
    Field::new(
        "layout",
        "Layout",
        Shape::Map(&Shape::Any),
        "Each node's `[x, y]` on the canvas, and its groups and notes.",
    ),
];

pub const PARAMETER: &[Field] = &[
    Field::new("type", "Type", Shape::Type, "A Hive type that is not complex, or `expression`.").required(),
    Field::new("default", "Default", Shape::Text, "The value when none is given, as on the command line."),
    Field::new("formula", "Formula", Shape::Text, "In place of a default: from the run date, as in `$[yyyyMMdd-1]`."),
    Field::new("note", "Note", Shape::Prose, "What it is for.").advanced(),
];

/// The fields of every node. The first two are the graph itself.
pub const NODE: &[Field] = &[
    Field::new("kind", "Kind", Shape::Text, "The component.").required(),
    Field::new("inputs", "Inputs", Shape::List(&Shape::NodeName), "The nodes whose rows it takes."),
    Field::new("note", "Note", Shape::Prose, "Becomes a comment in the script."),
    Field::new("after", "After", Shape::List(&Shape::NodeName), "Nodes that must have finished first.").advanced(),
    Field::new("engine", "Engine", ENGINE, "Where this node runs, if not on the workflow's engine."),
];

/// The component that a node's `kind` names.
pub fn component_of(node: &Value) -> Option<&'static Component> {
    let kind = node.get("kind").as_str()?;
    components::ALL.iter().copied().find(|component| component.kind.eq_ignore_ascii_case(kind))
}

/// A node's fields, in the order of the canonical file.
pub fn fields_of(node: &Value) -> impl Iterator<Item = &'static Field> + Clone + use<> {
    NODE.iter().chain(component_of(node).map_or(&[][..], |component| component.fields))
}
