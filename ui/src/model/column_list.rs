//! Reads many columns from one pasted text.

use drover_compiler::Value;

const TYPE_WORDS: &[&str] = &[
    "array",
    "bigint",
    "binary",
    "boolean",
    "char",
    "date",
    "decimal",
    "double",
    "float",
    "int",
    "integer",
    "map",
    "numeric",
    "smallint",
    "string",
    "struct",
    "timestamp",
    "tinyint",
    "varchar",
];

/// Declared columns, from `name type, …` as in a CREATE TABLE, from DESCRIBE's output, or from a header line.
pub fn declared(text: &str) -> Vec<Value> {
    let items = split(text, &[',', '\n'], "(<", ")>");
    // The odd header has a column such as `order date`; a list of declarations has little else.
    if items.iter().filter(|item| declaration(item).is_some()).count() * 2 > items.len() {
        return items.iter().map(|item| declaration(item).unwrap_or_else(|| untyped(item))).collect();
    }
    let header = text.trim_start_matches('\u{feff}').trim();
    let first_line = header.lines().next().unwrap_or_default();
    match ['\t', ',', ';', '|'].into_iter().find(|&separator| first_line.contains(separator)) {
        Some(separator) => first_line.split(separator).filter(|name| !name.trim().is_empty()).map(untyped).collect(),
        None => items.into_iter().map(untyped).collect(),
    }
}

/// Output columns, from a SELECT list: `expression AS name, …`.
pub fn selected(text: &str) -> Vec<Value> {
    let column = |item: &str| match named(item) {
        Some((expression, name)) => Value::object([("expr", expression.into()), ("name", name.into())]),
        None => Value::object([("expr", item.into())]),
    };
    split(text, &[','], "([", ")]").into_iter().map(column).collect()
}

fn named(item: &str) -> Option<(&str, &str)> {
    let (before, name) = match item.strip_suffix('`') {
        Some(quoted) => quoted.rsplit_once('`')?,
        None => item.rsplit_once(char::is_whitespace).filter(|(_, name)| name.chars().all(is_name_part))?,
    };
    let (expression, keyword) = before.trim_end().rsplit_once(char::is_whitespace)?;
    keyword.eq_ignore_ascii_case("as").then_some((expression.trim_end(), name))
}

fn declaration(item: &str) -> Option<Value> {
    let (name, rest) = match item.strip_prefix('`') {
        Some(quoted) => quoted.split_once('`')?,
        None => item.split_once(char::is_whitespace)?,
    };
    let words = split(rest, &[' ', '\t'], "(<", ")>");
    let (data_type, remarks) = words.split_first()?;
    TYPE_WORDS.iter().find(|word| data_type.split(['(', '<']).next().is_some_and(|w| w.eq_ignore_ascii_case(word)))?;
    let comment = match remarks {
        [keyword, quoted] if keyword.eq_ignore_ascii_case("comment") => quoted.trim_matches(['\'', '"']).into(),
        _ => remarks.join(" "),
    };
    let comment = (!comment.is_empty()).then(|| ("comment", comment.as_str().into()));
    Some(Value::object([("name", name.into()), ("type", (*data_type).into())].into_iter().chain(comment)))
}

fn untyped(heading: &str) -> Value {
    let words: Vec<_> = heading.split(|c| !is_name_part(c)).filter(|word| !word.is_empty()).collect();
    Value::object([("name", words.join("_").as_str().into()), ("type", "string".into())])
}

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The parts of `text` between the separators that are outside quotes and brackets.
fn split<'a>(text: &'a str, separators: &[char], openers: &str, closers: &str) -> Vec<&'a str> {
    let (mut depth, mut quote, mut escaped) = (0_usize, None, false);
    let is_break = |character: char| {
        match quote {
            Some(_) if escaped || character == '\\' => escaped = !escaped,
            Some(opening) => quote = Some(opening).filter(|&opening| opening != character),
            None if "'\"`".contains(character) => quote = Some(character),
            None if openers.contains(character) => depth += 1,
            None if closers.contains(character) => depth = depth.saturating_sub(1),
            None => return depth == 0 && separators.contains(&character),
        }
        false
    };
    let parts: Vec<_> = text.split(is_break).collect();
    parts.into_iter().map(str::trim).filter(|part| !part.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled(columns: &[Value]) -> Vec<String> {
        let fields = |column: &Value| {
            let texts = ["expr", "name", "type", "comment"].map(|field| column.get(field).as_str());
            texts.into_iter().flatten().collect::<Vec<_>>().join("|")
        };
        columns.iter().map(fields).collect()
    }

    #[test]
    fn reads_declarations() {
        let text = "id INT, `unit price` decimal(10, 2) COMMENT 'net, in EUR',\n tags map<string, int>, note";
        let expected = ["id|INT", "unit price|decimal(10, 2)|net, in EUR", "tags|map<string, int>", "note|string"];
        assert_eq!(spelled(&declared(text)), expected);
        assert_eq!(spelled(&declared("id  \tint \tthe key\r\nday\tdate\t\r\n")), ["id|int|the key", "day|date"]);
    }

    #[test]
    fn reads_the_first_line_of_a_file_as_a_header() {
        assert_eq!(spelled(&declared("\u{feff}id,\"order date\"\n1,2024-01-01")), ["id|string", "order_date|string"]);
        assert_eq!(spelled(&declared("id,order date")), ["id|string", "order_date|string"]);
        assert_eq!(spelled(&declared("城市\tprice (EUR)")), ["城市|string", "price_EUR|string"]);
    }

    #[test]
    fn reads_a_select_list() {
        let text = "a, if(a < 1, 'x\\', y', b) as low,\ncast(b AS int), count(*) AS `all rows`";
        let expected = ["a", "if(a < 1, 'x\\', y', b)|low", "cast(b AS int)", "count(*)|all rows"];
        assert_eq!(spelled(&selected(text)), expected);
    }
}
