//! The files of a Read or a Store, from its `data`. They follow the node's format and columns, whatever is left of those.
//!
//! | `data` has | Meaning |
//! |---|---|
//! | `rows` | Fields by column. `surplus` gives a line one field more, or one fewer |
//! | `files` | How many files share the rows of a folder |
//! | `crlf`, `bom`, `blankLine` | Untidy files |
//! | `earlier` | The folders of a Store that hold a file from before |

use std::collections::BTreeMap;

use serde_json::Value;

use crate::case::{Node, items};

pub struct Format<'a> {
    pub separator: char,
    is_csv: bool,
    escape: Option<char>,
    null: &'a str,
}

impl<'a> Format<'a> {
    pub fn of(fields: &'a Value) -> Self {
        let character = |name: &str| fields["format"][name].as_str().and_then(|text| text.chars().next());
        let null = fields["format"]["null"].as_str().unwrap_or(r"\N");
        let is_csv = fields["format"]["kind"] == "csv";
        let separator = character("fieldSeparator").unwrap_or(if is_csv { ',' } else { '\t' });
        Self { separator, is_csv, escape: character("escape"), null }
    }

    pub fn can_hold(&self, text: &str) -> bool {
        self.escape.is_some() || !text.contains('\n') && (self.is_csv || !text.contains(self.separator))
    }

    fn field(&self, value: Option<&str>) -> String {
        if let Some(text) = value.filter(|text| self.is_csv && text.contains([self.separator, '"', ' ', '1'])) {
            return format!("\"{}\"", text.replace('"', "\"\""));
        }
        let (Some(text), Some(escape)) = (value, self.escape) else { return value.unwrap_or(self.null).into() };
        let escaped = |c: char| match c {
            '\n' => format!("{escape}n"),
            _ if c == escape || c == self.separator => format!("{escape}{c}"),
            _ => c.into(),
        };
        text.chars().map(escaped).collect()
    }

    /// What a field says.
    pub fn value(&self, field: &str) -> Option<String> {
        if let Some(quoted) = field.strip_prefix('"').filter(|_| self.is_csv) {
            return Some(quoted[..quoted.len() - 1].replace("\"\"", "\""));
        }
        let mut rest = field.chars();
        let next = || match rest.next()? {
            c if Some(c) != self.escape => Some(c),
            _ => rest.next().map(|c| [('n', '\n'), ('r', '\r')].iter().find(|it| it.0 == c).map_or(c, |it| it.1)),
        };
        (field != self.null).then(|| std::iter::from_fn(next).collect())
    }

    /// The fields of a line, as they are spelled.
    pub fn split(&self, line: &str) -> Vec<String> {
        let (mut is_escaped, mut is_quoted) = (false, false);
        let is_separator = |c: char| {
            let was_escaped = is_escaped;
            is_escaped = !was_escaped && Some(c) == self.escape;
            is_quoted ^= self.is_csv && c == '"';
            !was_escaped && !is_quoted && c == self.separator
        };
        line.split(is_separator).map(String::from).collect()
    }
}

pub fn of(node: &Node) -> Vec<(String, String)> {
    let earlier = |folder: &Value| (format!("{}earlier", folder.as_str().unwrap()), "earlier\n".into());
    let files = match node.kind {
        "read" => source(&node.fields),
        _ => items(&node.fields["data"]["earlier"]).iter().map(earlier).collect(),
    };
    files.into_iter().map(|(path, content)| (format!("{}/{path}", node.name), content)).collect()
}

fn names(columns: &Value) -> impl Iterator<Item = &str> {
    items(columns).iter().filter_map(|column| column["name"].as_str())
}

fn source(read: &Value) -> Vec<(String, String)> {
    let (format, data) = (Format::of(read), &read["data"]);
    let separator = format.separator.to_string();
    let mut files = BTreeMap::<String, Vec<String>>::new();
    for (index, row) in items(&data["rows"]).iter().enumerate() {
        let folder = |key| format!("{key}={}/", row[key].as_str().unwrap_or("__HIVE_DEFAULT_PARTITION__"));
        let folders: String = names(&read["partitionKeys"]).map(folder).collect();
        let mut fields: Vec<_> = names(&read["columns"]).map(|name| format.field(row[name].as_str())).collect();
        fields.resize(fields.len().saturating_add_signed(row["surplus"].as_i64().unwrap_or(0) as isize), "9".into());
        let file = index as u64 % data["files"].as_u64().unwrap_or(1);
        files.entry(format!("{folders}data{file}")).or_default().push(fields.join(&separator));
    }
    if files.is_empty() {
        files.insert(if names(&read["partitionKeys"]).count() == 0 { "data0" } else { "_SUCCESS" }.into(), Vec::new());
    }
    let header = (read["format"]["header"] == true).then(|| Vec::from_iter(names(&read["columns"])).join(&separator));
    let content = |lines: Vec<String>| {
        let end = if data["crlf"] == true { "\r\n" } else { "\n" };
        let lines = header.clone().into_iter().chain(lines).chain((data["blankLine"] == true).then(String::new));
        let start = if data["bom"] == true { "\u{feff}" } else { "" };
        lines.fold(String::from(start), |content, line| content + &line + end)
    };
    files.into_iter().map(|(path, lines)| (path, content(lines))).collect()
}
