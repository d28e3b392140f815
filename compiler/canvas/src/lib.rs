//! A workflow as cards and wires, and where they stand. The editor draws by it, and an import is laid out by it.

pub mod geometry;
pub mod graph;
pub mod layers;
pub mod placement;
