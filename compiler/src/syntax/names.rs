//! Names: their letter case and their backticks.

use std::borrow::Cow;

use ecow::{EcoString, eco_format};

use super::cursor::Cursor;
use super::lexer::Token;

/// Hive's reserved words, and the other keywords that it stumbles over as the name of a table or a column. Sorted.
#[rustfmt::skip]
const RESERVED: &[&str] = &[
    "all", "alter", "and", "anti", "any", "application", "array", "as", "authorization", "between", "bigint", "binary",
    "boolean", "both", "by", "case", "cast", "char", "column", "commit", "conf", "constraint", "convert", "create",
    "cross", "cube", "current", "current_date", "current_timestamp", "cursor", "database", "date", "ddl", "decimal",
    "delete", "describe", "distinct", "div", "double", "drop", "else", "end", "except", "exchange", "exists",
    "extended", "external", "extract", "false", "fetch", "float", "floor", "following", "for", "force", "foreign",
    "from", "full", "function", "grant", "group", "grouping", "having", "if", "import", "in", "inner", "insert", "int",
    "integer", "intersect", "interval", "into", "is", "join", "lateral", "leading", "left", "less", "like", "limit",
    "local", "macro", "map", "merge", "minus", "more", "none", "not", "null", "numeric", "of", "offset", "older", "on",
    "only", "or", "order", "out", "outer", "over", "partition", "percent", "pkfk_join", "preceding", "precision",
    "prepare", "preserve", "primary", "procedure", "qualify", "range", "reads", "real", "reduce", "references",
    "regexp", "revoke", "right", "rlike", "rollback", "rollup", "row", "rows", "select", "semi", "set", "smallint",
    "some", "start", "sync", "table", "tablesample", "than", "then", "time", "timestamp", "timestamplocaltz", "to",
    "trailing", "transform", "trigger", "true", "truncate", "unbounded", "union", "unique", "uniquejoin", "update",
    "user", "using", "values", "varchar", "when", "where", "window", "with",
];

/// Whether it is all ASCII letters, digits and underscores.
pub fn is_plain_word(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Whether it is the full name of a Java class.
pub fn is_class_name(name: &str) -> bool {
    name.split(['.', '$']).all(|word| is_plain_word(word) && !word.starts_with(|c: char| c.is_ascii_digit()))
}

pub fn needs_quotes(name: &str) -> bool {
    let is_reserved =
        || !name.ends_with(|c: char| c.is_ascii_digit()) && RESERVED.binary_search(&&*folded(name)).is_ok();
    !is_plain_word(name) || !name.starts_with(|c: char| c.is_ascii_alphabetic()) || is_reserved()
}

/// The name as an expression spells it.
pub fn quote_name(name: &str) -> EcoString {
    if needs_quotes(name) { eco_format!("`{}`", name.replace('`', "``")) } else { name.into() }
}

pub fn unquote_name(spelling: &str) -> Cow<'_, str> {
    match spelling.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')) {
        Some(inner) => inner.replace("``", "`").into(),
        None => spelling.into(),
    }
}

/// A character that Unicode keeps for a program's own use. At the end of a column's name it makes no difference, as
/// letter case makes none. So a check shows where that one column goes: see [`crate::assist::ColumnRename`].
pub const DYE: char = '\u{fdd0}';

/// The name in lower case, which is how Hive compares names.
pub fn folded(name: &str) -> Cow<'_, str> {
    let is_lower = name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
    if is_lower { name.into() } else { name.trim_end_matches(DYE).to_lowercase().into() }
}

pub fn same_name(a: &str, b: &str) -> bool {
    let is_foldable = || !a.is_ascii() && !b.is_ascii() || a.ends_with(DYE) || b.ends_with(DYE);
    a.eq_ignore_ascii_case(b) || is_foldable() && folded(a) == folded(b)
}

/// `expression` with each `old.` that begins a name turned into `new.`. It need not be free of mistakes.
pub fn rename_qualifier(expression: &str, old: &str, new: &str) -> String {
    let (mut renamed, mut copied) = (String::new(), 0);
    let mut cursor = Cursor::new(expression);
    while cursor.token != Token::End {
        let is_name = matches!(cursor.token, Token::Word | Token::QuotedName) && cursor.source(cursor.last) != ".";
        if is_name && same_name(&unquote_name(cursor.text), old) && cursor.peek().at(".") {
            renamed.extend([&expression[copied..cursor.span.range().start], &quote_name(new)]);
            copied = cursor.span.range().end;
        }
        cursor.advance();
    }
    renamed + &expression[copied..]
}
