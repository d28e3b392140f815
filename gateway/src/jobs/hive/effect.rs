//! What a statement can change, by its first words.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    /// Only its session, and in the same way each time.
    Session,
    TemporaryTable,
    /// It may change files even where it fails.
    Files,
    /// It only tells the metastore which partitions there are.
    Repair,
    Other,
}

impl Effect {
    pub fn of(statement: &str) -> Self {
        let lines = statement.lines().filter(|line| !line.trim_start().starts_with("--"));
        let words = Vec::from_iter(lines.flat_map(str::split_whitespace).take(3).map(str::to_ascii_uppercase));
        match Vec::from_iter(words.iter().map(String::as_str))[..] {
            ["SET" | "RESET" | "USE" | "ADD", ..]
            | ["DELETE", "JAR" | "JARS" | "FILE" | "FILES" | "ARCHIVE" | "ARCHIVES", ..]
            | ["CREATE" | "DROP", "TEMPORARY", "FUNCTION" | "MACRO"] => Self::Session,
            ["CREATE", "TEMPORARY", _] => Self::TemporaryTable,
            ["DFS", ..] => Self::Files,
            ["MSCK", ..] => Self::Repair,
            _ => Self::Other,
        }
    }
}
