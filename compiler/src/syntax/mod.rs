//! Reads HiveQL expressions and types.

mod ast;
mod cursor;
mod expression;
mod lexer;
mod names;
mod primary;
mod query;
pub mod statements;
pub mod strings;
mod types;
mod window;

pub use ast::{Ast, Comparison, IntervalUnit, Operator, Precedence, Syntax, Truth};
pub use cursor::{Cursor, Parsed, SyntaxError};
pub use expression::{parse_expression, parse_list};
pub use lexer::Token;
pub use names::{
    DYE, folded, is_class_name, is_plain_word, needs_quotes, quote_name, rename_qualifier, same_name, unquote_name,
};
pub use query::{Clauses, Query};
pub use types::parse_type;
pub use window::{Bound, FrameClause, OverClause, parse_frame};
