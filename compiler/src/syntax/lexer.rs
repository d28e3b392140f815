//! HiveQL's tokens.

use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\x0C\u{A0}\u{3000}]+")]
#[logos(skip(r"--[^\r\n]*", allow_greedy = true))]
#[logos(skip r"/\*[^*]*\*+([^/*][^*]*\*+)*/")]
pub enum Token {
    /// Hive wants backticks around a name that is not ASCII. Drover adds them.
    #[regex(r"[A-Za-z_\u{C0}-\u{1FFF}\u{3040}-\u{FDFF}\u{10000}-\u{10FFFF}][A-Za-z0-9_\u{C0}-\u{1FFF}\u{3040}-\u{FDFF}\u{10000}-\u{10FFFF}]*")]
    #[regex(r"[0-9]+[A-Za-z_][A-Za-z0-9_]*", priority = 1)]
    Word,
    #[regex(r"`([^`]|``)*`")]
    QuotedName,
    #[regex(r"[0-9]+[YSLysl]", priority = 5)]
    #[regex(r"([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?([bB]?[dD])?", priority = 4)]
    Number,
    #[regex(r"'([^'\\]|\\(.|\n))*'")]
    #[regex(r#""([^"\\]|\\(.|\n))*""#)]
    Text,
    #[regex(r"\$\{[^{}\n]*\}")]
    Parameter,
    #[regex(r"[-+*/%&|^~!=<>()\[\],.:]|\|\||&&|==|<>|!=|<=|>=|<=>")]
    Symbol,
    /// What no rule matches.
    Stray,
    End,
}
