//! Sizes past which a script is refused. `docs/import.md` lists them for users.

/// A script and the files that are given with it.
pub const SCRIPT_BYTES: usize = 16 << 20;
/// Brackets, calls, operators and subqueries inside one another.
pub const NESTING: usize = 100;
