use super::vocabulary::*;

const REGEX: Parameter = role(TEXTUAL, Role::Regex);

const CHARSET: Parameter = role(TEXT, Role::Charset);

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    scalar("concat(text, ...)", &[SCALAR], |it| Some(joined_text(it)), "Joins the texts. Null if any is null."),
    scalar("concat_ws(separator, text, ...)", &[TEXT, of(Family::TEXT.or(Family::ARRAY))], separated, "Joins texts and arrays of text, skipping nulls."),
    scalar("length(text)", &[BYTES], INT, "The number of characters."),
    scalar("character_length(text)", &[BYTES], INT, "The number of characters.").or(&["char_length"]),
    scalar("octet_length(text)", &[BYTES], INT, "The number of bytes in UTF-8."),
    scalar("upper(text)", &[SCALAR], same_text, "In capitals.").or(&["ucase"]),
    scalar("lower(text)", &[SCALAR], same_text, "In small letters.").or(&["lcase"]),
    scalar("initcap(text)", &[TEXT], STRING, "With a capital at the start of each word."),
    scalar("trim(text[, characters])", &[TEXT, TEXT], STRING, "Without spaces, or those characters, at either end."),
    scalar("ltrim(text[, characters])", &[TEXT, TEXT], STRING, "Without spaces, or those characters, at the start."),
    scalar("rtrim(text[, characters])", &[TEXT, TEXT], STRING, "Without spaces, or those characters, at the end."),
    scalar("lpad(text, length, padding)", &[SCALAR, SMALL, SCALAR], STRING, "Padded at the start, or cut, to that length."),
    scalar("rpad(text, length, padding)", &[SCALAR, SMALL, SCALAR], STRING, "Padded at the end, or cut, to that length."),
    scalar("substr(text, start[, length])", &[of(TEXTUAL.family.or(Family::BINARY)), WHOLE, WHOLE], part, "A part of the text. Positions start at 1, and negative ones count from the end.").or(&["substring", "mid"]).needing(Needs::RowByRow),
    scalar("substring_index(text, separator, count)", &[TEXT, TEXT, SMALL], STRING, "What is before that many separators, or after, counting from the end."),
    scalar("instr(text, part)", &[SCALAR, SCALAR], INT, "Where the part first appears, from 1, or 0."),
    scalar("locate(part, text[, start])", &[SCALAR, SCALAR, SCALAR], INT, "Where the part first appears, from 1, or 0.").or(&["position"]),
    scalar("find_in_set(text, list)", &[TEXTUAL, TEXTUAL], INT, "Its position in a list with commas, from 1, or 0."),
    scalar("field(value, candidate, ...)", &[SCALAR], INT, "The position of the first equal candidate, from 1, or 0."),
    scalar("elt(n, text, ...)", &[SCALAR], STRING, "The nth text, from 1."),
    scalar("replace(text, old, new)", &[TEXTUAL, TEXTUAL, TEXTUAL], STRING, "With each `old` replaced."),
    scalar("translate(text, from, to)", &[TEXT, TEXT, TEXT], STRING, "With each character of `from` replaced by the one at its place in `to`."),
    scalar("reverse(text)", &[TEXTUAL], STRING, "Backwards."),
    scalar("repeat(text, count)", &[TEXTUAL, SMALL], STRING, "That many times over."),
    scalar("space(count)", &[SMALL], STRING, "That many spaces."),
    scalar("split(text, regex)", &[SCALAR, role(SCALAR, Role::Regex)], STRINGS, "The parts between the matches."),
    scalar("regexp_extract(text, regex[, group])", &[TEXTUAL, REGEX, SMALL], STRING, "A group of the first match, the first by default. Empty if there is none."),
    scalar("regexp_replace(text, regex, replacement)", &[TEXTUAL, REGEX, TEXTUAL], STRING, "With each match replaced. `$1` is the first group."),
    scalar("printf(format, ...)", &[TEXT, SCALAR], STRING, "Formats values as Java does."),
    scalar("quote(text)", &[SCALAR], STRING, "In single quotes."),
    scalar("ascii(text)", &[TEXTUAL], INT, "The first byte."),
    scalar("chr(code)", &[NUMERIC], STRING, "The character of a code below 256."),
    scalar("levenshtein(text, other)", &[TEXT, TEXT], INT, "The number of edits between two texts."),
    scalar("soundex(text)", &[TEXT], STRING, "A code for how an English word sounds."),
    scalar("sentences(text[, language, country])", &[SCALAR, SCALAR, SCALAR], |_| Some(Type::array(Type::array(Type::String))), "The words of each sentence."),
    scalar("encode(text, charset)", &[TEXT, CHARSET], BINARY, "Its bytes in that encoding."),
    scalar("decode(binary, charset)", &[of(Family::BINARY), CHARSET], STRING, "The text that the bytes spell."),
    scalar("base64(binary)", &[of(Family::BINARY)], STRING, "In base64."),
    scalar("unbase64(text)", &[TEXTUAL], BINARY, "The bytes that base64 spells."),
    scalar("hex(value)", &[of(TEXTUAL.family.or(Family::BINARY))], STRING, "A whole number, or the bytes of text, in hex."),
    scalar("unhex(text)", &[TEXTUAL], BINARY, "The bytes that hex digits spell."),
    scalar("get_json_object(json, path)", &[TEXTUAL, TEXTUAL], STRING, "The part at a path such as `$.a[0]`. Null if it is absent."),
    scalar("json_read(json, type)", &[SCALAR, constant(TEXT)], |it| crate::syntax::parse_type(it[1].as_text()?).ok().filter(|it| !it.has_unknown()), "JSON as a value of the named type."),
    scalar("parse_url(url, part[, key])", &[TEXTUAL, TEXTUAL, TEXTUAL], STRING, "Its HOST, PATH, QUERY, REF, PROTOCOL, FILE, AUTHORITY or USERINFO."),
    scalar("xpath(xml, path)", &[SCALAR, SCALAR], STRINGS, "The text of the matching nodes."),
    scalar("xpath_string(xml, path)", &[TEXTUAL, TEXTUAL], STRING, "The text of the first match."),
    scalar("xpath_boolean(xml, path)", &[TEXTUAL, TEXTUAL], BOOLEAN, "Whether the path matches or holds."),
    scalar("xpath_short(xml, path)", &[TEXTUAL, TEXTUAL], |_| Some(Type::SmallInt), "The match as a smallint."),
    scalar("xpath_int(xml, path)", &[TEXTUAL, TEXTUAL], INT, "The match as an int."),
    scalar("xpath_long(xml, path)", &[TEXTUAL, TEXTUAL], BIGINT, "The match as a bigint."),
    scalar("xpath_float(xml, path)", &[TEXTUAL, TEXTUAL], |_| Some(Type::Float), "The match as a float."),
    scalar("xpath_double(xml, path)", &[TEXTUAL, TEXTUAL], DOUBLE, "The match as a double.").or(&["xpath_number"]),
];

/// The type of `concat`: lengths add up while every part has one.
pub fn joined_text(operands: &[Expr]) -> Type {
    let join = |so_far: Type, part: &Type| match (so_far, part) {
        (Type::Char(a), Type::Char(b)) if a + b <= 255 => Type::Char(a + b),
        (Type::Char(a) | Type::Varchar(a), Type::Char(b) | Type::Varchar(b)) => {
            a.checked_add(*b).map_or(Type::String, Type::Varchar)
        }
        _ => Type::String,
    };
    let first = if operands[0].data_type.is(Family::TEXT) { &operands[0].data_type } else { &Type::String };
    operands[1..].iter().map(|operand| &operand.data_type).fold(first.clone(), join)
}

fn same_text(operands: &[Expr]) -> Option<Type> {
    if operands[0].data_type.is(Family::TEXT) { FIRST(operands) } else { Some(Type::String) }
}

fn part(operands: &[Expr]) -> Option<Type> {
    Some(if operands[0].data_type == Type::Binary { Type::Binary } else { Type::String })
}

fn separated(operands: &[Expr]) -> Option<Type> {
    let is_text = |operand: &Expr| operand.data_type.parts().iter().all(|item| item.fits(Family::TEXT));
    operands.iter().all(is_text).then_some(Type::String)
}
