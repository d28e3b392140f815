//! What the user has picked on the canvas.

use ecow::EcoString;

use super::graph::{Names, Wire};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Selection {
    Workflow,
    Node(EcoString),
    /// Two or more.
    Nodes(Names),
    Wire(Wire),
    /// By its key.
    Note(EcoString),
}

impl Selection {
    pub fn of(mut names: Names) -> Self {
        if names.len() > 1 { Self::Nodes(names) } else { names.pop_first().map_or(Self::Workflow, Self::Node) }
    }

    pub fn names(&self) -> Names {
        match self {
            Self::Node(name) => [name.clone()].into(),
            Self::Nodes(names) => names.clone(),
            Self::Workflow | Self::Wire(_) | Self::Note(_) => Names::new(),
        }
    }

    pub fn includes(&self, part: &Self) -> bool {
        matches!((self, part), (Self::Nodes(names), Self::Node(name)) if names.contains(name)) || self == part
    }

    pub fn toggled(&self, name: &EcoString) -> Self {
        let mut names = self.names();
        if !names.remove(name) {
            names.insert(name.clone());
        }
        Self::of(names)
    }
}
