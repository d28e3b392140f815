//! The text in the catalog's box says both where the user is and what they search for there.

use drover_protocol::catalog::{Entry, Kind, Question};

/// `ord` searches everywhere, `shop.ord` in a database, `shop.orders/2024` in a table, and `/data/ord` in a folder.
pub fn questions(typed: &str) -> Vec<Question> {
    let typed = typed.trim_start();
    if is_path(typed) {
        let (folder, search) = typed.split_at(typed.rfind('/').map_or(0, |at| at + 1));
        return vec![Question::Folder { path: folder.into(), search: search.into() }];
    }
    match (typed.split_once('/'), typed.split_once('.')) {
        (Some((table, search)), _) => vec![Question::Partitions { table: table.into(), search: search.into() }],
        (_, Some((database, search))) => {
            vec![Question::Tables { database: Some(database.into()), search: search.into() }]
        }
        _ if typed.is_empty() => vec![Question::Databases { search: String::new() }],
        _ => vec![
            Question::Tables { database: None, search: typed.into() },
            Question::Databases { search: typed.into() },
        ],
    }
}

pub fn is_path(typed: &str) -> bool {
    typed.starts_with('/') || typed.contains(":/")
}

/// The text that shows what the entry holds.
pub fn inside(entry: &Entry) -> Option<String> {
    match entry.kind {
        Kind::Database => Some(format!("{}.", entry.name)),
        Kind::Folder | Kind::Table => Some(format!("{}/", entry.name)),
        Kind::View | Kind::Partition | Kind::File => None,
    }
}

/// The text without its search, or else one level higher. There is none above a root.
pub fn above(typed: &str) -> Option<String> {
    let shorter = typed.strip_suffix(['/', '.']).unwrap_or(typed);
    if is_path(typed) {
        let higher = &shorter[..=shorter.rfind('/')?];
        return (!higher.ends_with("://")).then(|| higher.into());
    }
    let end = shorter.find('/').or(shorter.find('.')).map_or(0, |at| at + 1);
    (!typed.is_empty()).then(|| shorter[..end].into())
}

/// A list shows a path by its last name.
pub fn label(entry: &Entry) -> &str {
    match entry.kind {
        Kind::Folder | Kind::File => entry.name.rsplit('/').next().unwrap_or_default(),
        _ => &entry.name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn going_up_ends_at_a_root() {
        let way = |from: &str| Vec::from_iter(std::iter::successors(above(from), |text| above(text)));
        assert_eq!(way("shop.orders/dt=1.5/h"), ["shop.orders/", "shop.", ""]);
        assert_eq!(way("/data/a.b/"), ["/data/", "/"]);
        assert_eq!(way("hdfs://main/data/x"), ["hdfs://main/data/", "hdfs://main/"]);
    }

    #[test]
    fn the_text_says_where_to_search() {
        let folder = Question::Folder { path: "hdfs://main/a.b/".into(), search: "c".into() };
        assert_eq!(questions("hdfs://main/a.b/c"), [folder]);
        assert_eq!(questions("a.b/c=1/d"), [Question::Partitions { table: "a.b".into(), search: "c=1/d".into() }]);
        assert_eq!(questions("a."), [Question::Tables { database: Some("a".into()), search: String::new() }]);
    }
}
