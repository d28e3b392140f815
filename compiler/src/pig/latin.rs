//! How Pig Latin spells text, names, types and paths. Users' text enters a script only through what is here.

use std::fmt::Write;

use ecow::{EcoString, eco_format};

use crate::plan::Schema;
use crate::syntax::is_plain_word;
use crate::text::joined;
use crate::types::{Family, Type};

/// The keywords of Pig's parser and of its shell, sorted.
#[rustfmt::skip]
const RESERVED: &[&str] = &[
    "aliases", "all", "and", "arrange", "as", "asc", "assert", "bag", "bigdecimal", "biginteger", "boolean", "by",
    "bytearray", "cache", "case", "cat", "cd", "chararray", "clear", "cogroup", "copyfromlocal", "copytolocal", "cp",
    "cross", "cube", "datetime", "define", "dense", "desc", "describe", "distinct", "double", "dump", "else", "end", "eq",
    "exec", "explain", "false", "filter", "flatten", "float", "foreach", "fs", "full", "generate", "group", "gt", "gte",
    "help", "history", "if", "illustrate", "import", "in", "inner", "input", "int", "into", "invoke", "is", "join",
    "kill", "left", "limit", "load", "long", "ls", "lt", "lte", "map", "mapreduce", "matches", "mkdir", "mv", "native",
    "neq", "not", "null", "onschema", "or", "order", "otherwise", "outer", "output", "parallel", "partition", "pwd",
    "quit", "rank", "realias", "register", "returns", "right", "rm", "rmf", "rollup", "run", "sample", "scriptdone",
    "set", "sh", "ship", "split", "sql", "stderr", "stdin", "stdout", "store", "stream", "then", "through", "tobag",
    "tomap", "totuple", "true", "tuple", "union", "using", "void", "when",
];

/// Pig cannot quote a name. Those with two underscores in a row are the script's own.
pub fn is_name(name: &str) -> bool {
    let is_reserved = || RESERVED.binary_search_by(|word| word.bytes().cmp(name.bytes().map(|it| it | 0x20))).is_ok();
    is_plain_word(name)
        && name.starts_with(|c: char| c.is_ascii_alphabetic())
        && !name.as_bytes().windows(2).any(|pair| pair == b"__")
        && (!name.bytes().all(|byte| byte.is_ascii_alphabetic()) || !is_reserved())
}

/// The words of `name` with `suffix` after them, which together are a name.
pub fn stand_in(name: &str, suffix: impl std::fmt::Display) -> EcoString {
    const LONGEST: usize = 64;
    let words = name.trim_start_matches(|c: char| !c.is_ascii_alphabetic()).split(|c: char| !c.is_ascii_alphanumeric());
    let mut words = joined(words.filter(|word| !word.is_empty()), "_");
    words.truncate(LONGEST);
    eco_format!("{}_{suffix}", if words.is_empty() { "unnamed" } else { words.trim_end_matches('_') })
}

/// What a script calls a column.
pub fn field(schema: &Schema, index: usize) -> EcoString {
    let name = &schema[index].name;
    if is_name(name) {
        return name.clone();
    }
    let mut field = stand_in(name, index + 1);
    while schema.find(&field).is_some() {
        field.push('x');
    }
    field
}

/// Escapes for the preprocessor, which reads a script in the machine's own encoding and fills in each `$name`.
fn push_escaped(out: &mut EcoString, c: char) {
    match c {
        '$' => out.push_str("\\$"),
        ' '..='~' => out.push(c),
        _ => c.encode_utf16(&mut [0; 2]).iter().for_each(|unit| _ = write!(out, "\\u{unit:04X}")),
    }
}

fn is_plain(text: &str) -> bool {
    // With no early end, the loop takes many bytes at once.
    text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~') & !matches!(byte, b'\\' | b'\'' | b'$'))
}

/// A string literal.
pub fn quoted(text: &str) -> EcoString {
    let mut out = EcoString::with_capacity(text.len() + 2);
    out.push('\'');
    if is_plain(text) {
        out.push_str(text);
    } else {
        text.chars().for_each(|c| match c {
            '\\' => out.push_str("\\\\"),
            '\'' => out.push_str("\\'"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ => push_escaped(&mut out, c),
        });
    }
    out.push('\'');
    out
}

/// What ends a word of a shell command, which has no quoting, or cuts the path of a LOAD or a STORE in two.
pub fn breaks_path(c: char) -> bool {
    " ();,'\"`\\".contains(c)
}

/// A word of a shell command that has nothing that [`breaks_path`].
pub fn word(text: &str) -> EcoString {
    if is_plain(text) {
        return text.into();
    }
    let mut out = EcoString::with_capacity(text.len());
    text.chars().for_each(|c| push_escaped(&mut out, c));
    out
}

/// A glob with nothing that [`breaks_path`], but for the commas between its choices.
pub fn glob(path: &str) -> String {
    let (mut out, mut choices, mut is_in_class) = (String::with_capacity(path.len()), 0, false);
    for c in path.chars() {
        choices += i32::from(c == '{') - i32::from(c == '}');
        is_in_class = c == '[' || is_in_class && c != ']';
        match c {
            // The preprocessor would take `/*` for the start of a comment.
            '*' if out.ends_with('/') => out.push_str("{*}"),
            ',' if choices > 0 && !is_in_class => out.push(c),
            _ if breaks_path(c) && is_in_class => _ = write!(out, "\\x{:02x}", c as u8),
            _ if breaks_path(c) => _ = write!(out, "[\\x{:02x}]", c as u8),
            _ => out.push(c),
        }
    }
    out
}

/// The argument that gives PigStorage its separator.
pub fn separator(c: char) -> EcoString {
    if "\t,|:".contains(c) { quoted(c.encode_utf8(&mut [0; 4])) } else { eco_format!("'\\\\x{:02x}'", c as u8) }
}

/// Whether a script can name a field of a user's function so: `$2`, `id` or `orders::id`.
pub fn is_field(name: &str) -> bool {
    let is_word = |word: &str| is_plain_word(word) && word.starts_with(|c: char| c.is_ascii_alphabetic());
    name.strip_prefix('$').map_or_else(|| name.split("::").all(is_word), |digits| digits.parse::<u16>().is_ok())
}

/// Whether Pig has a type that holds such values, and takes them out of text.
pub fn can_hold(data_type: &Type) -> bool {
    can_carry(data_type) && !data_type.holds(&mut |part| matches!(part, Type::Unknown | Type::Map(_)))
}

/// The same, with the maps and the values of unknown type that only a user's functions give and take.
pub fn can_carry(data_type: &Type) -> bool {
    !data_type.holds(&mut |part| match part {
        Type::Map(entry) => entry.0 != Type::String,
        _ => *part == Type::TimestampLocal || part.is(Family::BINARY | Family::INTERVAL),
    })
}

/// Whether it is plain, or an array, a bag or a struct of plain values. Pig takes no other out of text.
pub fn is_flat(data_type: &Type) -> bool {
    let parts = if data_type.is(Family::ARRAY) { item_types(data_type) } else { data_type.parts() };
    parts.iter().all(|part| !part.is(Family::COMPLEX))
}

/// Dates and timestamps are text as Hive prints them, since Pig's own type drops microseconds. A char has no padding,
/// and a decimal always has its type's scale. An array is a bag, with a tuple for each struct or other item.
pub fn type_name(data_type: &Type) -> EcoString {
    let tuple = |parts: Vec<&Type>| eco_format!("tuple({})", joined(parts.into_iter().map(type_name), ", "));
    EcoString::from(match data_type {
        Type::Boolean => "boolean",
        Type::TinyInt | Type::SmallInt | Type::Int => "int",
        Type::BigInt => "long",
        Type::Float => "float",
        Type::Double => "double",
        Type::Decimal(..) => "bigdecimal",
        Type::Array(_) => return eco_format!("bag{{{}}}", tuple(item_types(data_type))),
        Type::Struct(_) => return tuple(data_type.parts()),
        Type::Map(entry) if entry.1 == Type::Unknown => "map[]",
        Type::Map(entry) => return eco_format!("map[{}]", type_name(&entry.1)),
        Type::Unknown => "bytearray",
        _ => "chararray",
    })
}

/// The fields of the tuples in the bag that stands for an array.
pub fn item_types(array: &Type) -> Vec<&Type> {
    match array {
        Type::Array(item) if item.is(Family::STRUCT) => item.parts(),
        _ => array.parts(),
    }
}

/// The type as the schema of a LOAD spells it.
pub fn declaration(data_type: &Type) -> EcoString {
    match data_type {
        Type::Array(item) if item.is(Family::STRUCT) => eco_format!("{{{}}}", declaration(item)),
        Type::Array(item) => eco_format!("{{(f0:{})}}", declaration(item)),
        Type::Struct(fields) => {
            let field = |(index, (name, own)): (usize, &(EcoString, Type))| {
                eco_format!("{}:{}", if is_name(name) { name.clone() } else { stand_in(name, index) }, declaration(own))
            };
            eco_format!("({})", joined(fields.iter().enumerate().map(field), ", "))
        }
        _ => type_name(data_type),
    }
}
