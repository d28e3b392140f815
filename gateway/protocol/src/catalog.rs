//! Looking into the metastore and the file system. `POST /api/catalog` takes a [`Question`] and gives an [`Answer`].

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The longest list in an answer.
pub const LISTED: usize = 1000;
/// The most tables that one question may have described.
pub const DESCRIBED: usize = 20;

/// A `search` keeps the names that hold it, in any letter case. A table is `name` or `database.name`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "ask", rename_all = "camelCase", deny_unknown_fields)]
pub enum Question {
    Databases {
        #[serde(default)]
        search: String,
    },
    /// Without a database, those of all.
    Tables {
        #[serde(default)]
        database: Option<String>,
        #[serde(default)]
        search: String,
    },
    Describe {
        tables: Vec<String>,
    },
    Partitions {
        table: String,
        #[serde(default)]
        search: String,
    },
    Folder {
        path: String,
        #[serde(default)]
        search: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "answer", rename_all = "camelCase")]
pub enum Answer {
    /// Hive is starting. Ask again.
    Waiting { reason: String },
    /// At most [`LISTED`] of the `total`. They are the first by name, and of partitions the last, which come first.
    List { entries: Vec<Entry>, total: usize },
    /// In the order of the question. One that does not exist is null.
    Described { tables: Vec<Option<Table>> },
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Entry {
    /// A table's is `database.name`, a partition's `key=value/key=value` as its folders spell it, and a file's its path.
    pub name: String,
    pub kind: Kind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    /// Of a file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
}

impl Entry {
    pub fn new(name: impl Into<String>, kind: Kind) -> Self {
        Self { name: name.into(), kind, comment: None, bytes: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    Database,
    Table,
    View,
    Partition,
    Folder,
    File,
}

/// A table or a view, as the metastore has it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Table {
    pub database: String,
    pub name: String,
    /// Hive's own word, such as `EXTERNAL_TABLE`, `MANAGED_TABLE` or `VIRTUAL_VIEW`.
    pub kind: String,
    pub comment: Option<String>,
    pub columns: Vec<Column>,
    pub partition_keys: Vec<Column>,
    pub location: Option<String>,
    pub serde: Option<String>,
    pub input_format: Option<String>,
    pub output_format: Option<String>,
    pub serde_properties: BTreeMap<String, String>,
    pub properties: BTreeMap<String, String>,
}

impl Table {
    pub fn full_name(&self) -> String {
        format!("{}.{}", self.database, self.name)
    }

    /// As a SerDe sees it: the table's own wins.
    pub fn property(&self, key: &str) -> Option<&str> {
        self.properties.get(key).or_else(|| self.serde_properties.get(key)).map(String::as_str)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub data_type: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
}
