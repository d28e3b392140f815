//! The `format` of a Read or a Store.

use ecow::EcoString;

use crate::check::{Node, Place};
use crate::diagnostic::{Edit, Problem};
use crate::plan::{Compression, Custom, Engine, FileKind, Format, PigFields};
use crate::spec::{Field, Shape};
use crate::syntax::{self, Syntax, is_class_name, strings};

const fn characters(name: &'static str, label: &'static str, help: &'static str) -> Field {
    Field::new(name, label, Shape::Characters, help)
}

const KINDS: [&str; 6] = ["delimited", "csv", "json", "orc", "parquet", "custom"];
const COMPRESSIONS: [&str; 5] = ["none", "gzip", "bzip2", "snappy", "zstd"];

#[rustfmt::skip]
pub const FORMAT: Field = Field::new("format", "Format", Shape::Record(&[
    Field::new("kind", "Kind", Shape::Choice(&KINDS), "`delimited`, the default, has no quoting. `csv` has. `json` is an object a line."),
    characters("fieldSeparator", "Field separator", "Of any length. A tab by default, and for `csv` a comma."),
    Field::new("header", "Header", Shape::Flag, "The first line of each file names the columns."),
    characters("null", "Null", "The text that stands for null. `\\N` by default."),
    characters("escape", "Escape", "A character that lets values hold separators and line breaks.").advanced(),
    characters("itemSeparator", "Item separator", "Inside an array, a map or a struct. U+0002 by default.").advanced(),
    characters("keySeparator", "Key separator", "Between a map's key and its value. U+0003 by default.").advanced(),
    characters("lineSeparator", "Line separator", "By default a line feed is written, and any line break is read.").advanced(),
    Field::new("encoding", "Encoding", Shape::Text, "Such as `GBK`. `UTF-8` by default.").advanced(),
    Field::new("compression", "Compression", Shape::Choice(&COMPRESSIONS), "For a Store. Text takes `gzip` or `bzip2`. A Read goes by the files.").advanced(),
    Field::new("titleRows", "Title rows", Shape::Count, "For a Read: the lines of each file before its header or its rows.").advanced(),
    Field::new("blankRows", "Blank rows", Shape::Choice(&["keep", "skip"]), "For a Read: whether a line of only separators is a row.").advanced(),
    characters("decimalSeparator", "Decimal separator", "For a Read. A point by default.").advanced(),
    characters("groupSeparator", "Group separator", "For a Read: what stands between thousands.").advanced(),
    Field::new("serde", "SerDe", Shape::Text, "For `custom` on Hive: the class of the SerDe.").advanced(),
    Field::new("serdeProperties", "SerDe properties", Shape::Map(&Shape::Text), "Such as `input.regex`.").advanced(),
    Field::new("inputFormat", "Input format", Shape::Text, "For `custom` on Hive: the class that reads the files, unless they are text.").advanced(),
    Field::new("outputFormat", "Output format", Shape::Text, "The class that writes them.").advanced(),
    Field::new("pigFunction", "Pig function", Shape::Text, "For `custom` on Pig: a loader or a storer, such as `org.example.Logs('v2')`.").advanced(),
    Field::new("pigFields", "Pig fields", Shape::Choice(&["position", "name", "row"]), "How columns meet the function's fields: in order, by the loader's own names, or all in one column.").advanced(),
    Field::new("pigAddress", "Pig address", Shape::Text, "In place of a location, for a function that reaches no files, such as `hbase://users`.").advanced(),
]), "How the files are laid out.");

/// The fields that only some kinds have.
const APPLICABLE: [(&[&str], &[&str]); 5] = [
    (&["fieldSeparator", "null", "blankRows", "decimalSeparator", "groupSeparator"], &["delimited", "csv"]),
    (&["escape", "itemSeparator", "keySeparator"], &["delimited"]),
    (&["header"], &["delimited", "csv", "custom"]),
    (&["lineSeparator", "encoding", "titleRows"], &["delimited", "csv", "json"]),
    (
        &["serde", "serdeProperties", "inputFormat", "outputFormat", "pigFunction", "pigFields", "pigAddress"],
        &["custom"],
    ),
];
const READ_ONLY: [&str; 4] = ["titleRows", "blankRows", "decimalSeparator", "groupSeparator"];

pub fn format(node: &mut Node) -> Format {
    let (place, is_read) = (node.field("format"), node.inputs.is_empty());
    let mut format = Format { may_be_default: !node.field("location").is_set(), ..Format::default() };
    if place.value.is_null() {
        return format;
    }
    let kind = KINDS.into_iter().find(|kind| place.get("kind").is(kind)).unwrap_or(KINDS[0]);
    let applies = |field: &str| {
        APPLICABLE.iter().all(|(fields, kinds)| !fields.contains(&field) || kinds.contains(&kind))
            && (is_read || !READ_ONLY.contains(&field))
    };
    for (field, place) in place.entries().filter(|(field, it)| !applies(field) && !it.value.is_null()) {
        let reason = if READ_ONLY.contains(&field.as_str()) && !is_read {
            "this is a Store".into()
        } else {
            format!("the kind is `{kind}`")
        };
        node.report().add_fixable(place, Problem::no_effect(field, reason), Some(Edit::Remove));
    }
    let field = |name: &'static str| if applies(name) { place.get(name) } else { place.get("") };
    format.kind = match kind {
        "csv" => FileKind::Csv,
        "json" => FileKind::Json,
        "orc" => FileKind::Orc,
        "parquet" => FileKind::Parquet,
        "custom" => FileKind::Custom(custom(node, place).into()),
        _ => FileKind::Delimited,
    };
    format.header = field("header").value.is_true();
    format.title_rows = node.count(field("titleRows")).unwrap_or(0);
    format.encoding = encoding(node, field("encoding"));
    format.compression = compression(node, field("compression"), &format).filter(|_| !is_read);
    format.line_separator = line_separator(node, field("lineSeparator"), &format);
    format.null = node.known_text(field("null")).unwrap_or(format.null);
    separators(node, &mut format, field);
    format
}

fn separators<'a>(node: &mut Node, format: &mut Format, field: impl Fn(&'static str) -> Place<'a>) {
    let usual = if format.kind == FileKind::Csv { "," } else { "\t" };
    let separator = spelled(node, field("fieldSeparator")).unwrap_or_else(|| usual.into());
    match *separator.as_bytes() {
        [byte] => format.field_separator = byte.into(),
        _ => format.long_separator = Some(separator.clone()),
    }
    let [item, key, escape] = ["itemSeparator", "keySeparator", "escape"].map(|name| character(node, field(name)));
    format.item_separator = item.unwrap_or(format.item_separator);
    format.key_separator = key.unwrap_or(format.key_separator);
    format.escape = escape;
    let end = format.line_separator.as_deref().unwrap_or("\n");
    let is_ambiguous = |text: &str| {
        text.contains(['\n', '\r']) || text.contains(end) || format.kind == FileKind::Csv && text.contains('"')
    };
    let inner = |own: Option<char>, earlier: &[char]| {
        own.is_some_and(|c| {
            separator.contains(c) || earlier.contains(&c) || !c.is_ascii() || is_ambiguous(&c.to_string())
        })
    };
    let clashes = [
        ("fieldSeparator", format.has_fields() && (is_ambiguous(&separator) || end.contains(&*separator))),
        ("itemSeparator", inner(item, &[])),
        ("keySeparator", inner(key, &[format.item_separator])),
        (
            "escape",
            inner(escape, &[format.item_separator, format.key_separator])
                || escape.is_some_and(|c| c.is_ascii_alphanumeric()),
        ),
        (
            "null",
            field("null").value.as_str().is_some() && (format.null.contains(&*separator) || is_ambiguous(&format.null)),
        ),
    ];
    for (name, _) in clashes.into_iter().filter(|(_, clashes)| *clashes) {
        node.report().add(field(name), Problem::separators_clash(name));
    }
}

/// Spelled as in a script or a shell, a separator can only mean one thing.
fn spelled(node: &mut Node, place: Place) -> Option<EcoString> {
    let text = node.known_text(place).filter(|text| !text.is_empty())?;
    let meant = match text.as_str() {
        "\\t" | "tab" | "TAB" => "\t",
        "\\001" | "\\u0001" | "\\x01" | "^A" => "\u{1}",
        "\\n" | "LF" => "\n",
        "\\r\\n" | "CRLF" => "\r\n",
        "\\r" | "CR" => "\r",
        _ => return Some(text),
    };
    Some(meant.into())
}

pub fn character(node: &mut Node, place: Place) -> Option<char> {
    let character = spelled(node, place)?.parse().ok();
    if character.is_none() {
        node.report().add(place, Problem::wrong_shape("one character"));
    }
    character
}

fn line_separator(node: &mut Node, place: Place, format: &Format) -> Option<EcoString> {
    let (separator, is_read) = (spelled(node, place)?, node.inputs.is_empty());
    if !separator.is_ascii() {
        node.report().add(place, Problem::wrong_shape("ASCII text"));
        return None;
    }
    let is_any_break = match separator.as_str() {
        // Where only CRLF ends a line, a quoted line feed is read right.
        "\r\n" => is_read && (format.kind != FileKind::Csv || node.plan().engine == Engine::Pig),
        "\r" => is_read,
        other => other == "\n",
    };
    (!is_any_break).then_some(separator)
}

fn encoding(node: &mut Node, place: Place) -> Option<EcoString> {
    let name = EcoString::from(place.is_set().then(|| node.known_text(place))??.trim());
    let bare = name.to_uppercase().replace("-", "").replace("_", "");
    if ["UTF16", "UTF32", "UCS", "UNICODE"].iter().any(|wide| bare.starts_with(wide)) {
        node.report().add(place, Problem::wide_encoding(&name));
    } else if !crate::check::may_be_encoding(&name) {
        node.report().add(place, Problem::value_misfit(&name, "encoding, such as UTF-8 or GBK"));
    }
    (!bare.starts_with("UTF8")).then_some(name)
}

fn compression(node: &mut Node, place: Place, format: &Format) -> Option<Compression> {
    use Compression::{Bzip2, Gzip, Snappy, Zstd};
    let (word, chosen) = COMPRESSIONS
        .into_iter()
        .zip([Compression::None, Gzip, Bzip2, Snappy, Zstd])
        .find(|(word, _)| place.is(word))?;
    let is_foreign = if format.is_columnar() { chosen == Bzip2 } else { matches!(chosen, Snappy | Zstd) };
    if is_foreign && !node.inputs.is_empty() {
        let choices = if format.is_columnar() { "`none`, `gzip`, `snappy`, `zstd`" } else { "`none`, `gzip`, `bzip2`" };
        node.report().add(place, Problem::unknown_choice(word, format_args!("{choices} for this kind")));
    }
    Some(chosen)
}

fn custom(node: &mut Node, place: Place) -> Custom {
    let is_hive = node.plan().engine == Engine::Hive;
    let mut class = |field: &'static str, is_needed: bool| {
        let name = EcoString::from(place.get(field).text().unwrap_or_default().trim());
        if name.is_empty() && is_needed {
            node.report().add(place.get(field), Problem::missing_field(field));
        } else if !name.is_empty() && !is_class_name(&name) {
            node.report().add(place.get(field), Problem::bad_class_name(&name));
        }
        name
    };
    let has_formats = place.get("inputFormat").is_set() || place.get("outputFormat").is_set();
    let serde = class("serde", is_hive);
    let file_formats = has_formats.then(|| ["inputFormat", "outputFormat"].map(|field| class(field, true)));
    let property = |(key, value): (&EcoString, Place)| Some((key.clone(), node.template(value)?));
    let properties = place.get("serdeProperties").entries().filter_map(property).collect();
    let mut choices = [("name", PigFields::Name), ("row", PigFields::Row)].into_iter();
    let pig_fields = choices.find(|(word, _)| place.get("pigFields").is(word)).map(|(_, it)| it);
    let pig_function = pig_function(node, place.get("pigFunction"));
    let pig_address = node.template(place.get("pigAddress"));
    Custom { serde, properties, file_formats, pig_function, pig_fields: pig_fields.unwrap_or_default(), pig_address }
}

/// `class` or `class('text', ...)`.
pub fn pig_function(node: &mut Node, place: Place) -> Option<(EcoString, Vec<EcoString>)> {
    let source = place.text()?;
    let (class, list) = source.trim().split_at(source.trim().find('(').unwrap_or(source.trim().len()));
    let call = format!("f{}", if list.is_empty() { "()" } else { list });
    let parsed = syntax::parse_expression(&call).ok().filter(|call| {
        matches!(call.syntax, Syntax::Call { .. }) && call.operands.iter().all(|it| it.syntax == Syntax::Text)
    });
    let Some(parsed) = parsed.filter(|_| is_class_name(class.trim())) else {
        node.report()
            .add(place, Problem::wrong_shape("a class, with any arguments in quotes: `org.example.Logs('v2')`"));
        return None;
    };
    let argument = |ast: &syntax::Ast| {
        let (range, mut plain) = (ast.span.range(), String::new());
        strings::unescape(&call[range.start + 1..range.end - 1], &mut plain);
        node.fill(&plain, place)
    };
    Some((class.trim().into(), parsed.operands.iter().filter_map(argument).collect()))
}
