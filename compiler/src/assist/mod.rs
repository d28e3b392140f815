//! What an editor asks of the compiler besides a check: help with an expression, lineage, and renaming.

mod completion;
mod context;
mod lineage;
mod rename;
mod tokens;

pub use completion::{Completions, Suggestion, SuggestionKind};
pub use context::{Signature, signature};
pub use lineage::{Lineage, Reach};
pub use rename::{ColumnRename, rename_parameter};
pub use tokens::{TokenClass, tokens};
