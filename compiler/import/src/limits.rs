//! Sizes past which a script is refused. `docs/import.md` lists them for users.

/// A script and the files that are given with it.
pub const SCRIPT_BYTES: usize = 16 << 20;
/// Brackets, calls, operators and subqueries inside one another.
pub const NESTING: usize = 100;
/// Queries inside one another in HiveQL. Its expressions have the limit of a workflow's.
pub const QUERY_NESTING: usize = 40;
/// The tables and lateral views of one FROM in HiveQL.
pub const JOINS: usize = 100;
/// The text that Pig's parameters and macros may add to a script.
pub const EXPANSION_BYTES: usize = 16 << 20;
/// An expression that is made of Pig's. Past this, or the next, a statement is kept as it is written.
pub const TERM_BYTES: usize = 256 << 10;
/// All expressions and columns that are made of a Pig script, and all that its `script` nodes repeat.
pub const WORKFLOW_BYTES: usize = 64 << 20;
