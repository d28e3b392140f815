//! How the editor and the command line tell people what a MapReduce program did.

use crate::{ApplicationState, Counter, JobReport, SourceProblem};

const HADOOP_GROUPS: &[&str] = &[
    "File System Counters",
    "Job Counters",
    "Map-Reduce Framework",
    "Shuffle Errors",
    "File Input Format Counters",
    "File Output Format Counters",
];
const MAIN_COUNTERS: &[&str] = &["Map input records", "Map output records", "Reduce output records"];

impl Counter {
    /// Whether it is the program's own, or one of Hadoop's that count the rows.
    pub fn is_notable(&self) -> bool {
        !HADOOP_GROUPS.contains(&self.group.trim()) || MAIN_COUNTERS.contains(&self.name.as_str())
    }
}

impl JobReport {
    /// Such as `2 maps (4 requested), 1 reduce`.
    pub fn tasks(&self, maps: Option<u32>, reduces: Option<u32>) -> String {
        let tell = |actual: u32, noun: &str, requested: Option<u32>| {
            let requested = requested.map(|count| format!(" ({count} requested)")).unwrap_or_default();
            format!("{actual} {noun}{}{requested}", if actual == 1 { "" } else { "s" })
        };
        [tell(self.maps, "map", maps), tell(self.reduces, "reduce", reduces)].join(", ")
    }
}

impl ApplicationState {
    pub fn word(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Running => "running",
            Self::Succeeded => "succeeded",
            Self::Failed => "failed",
            Self::Killed => "killed",
        }
    }
}

impl SourceProblem {
    /// The bytes of the word or sign that it points at, in the text of its line.
    pub fn range_in(&self, line: &str) -> std::ops::Range<usize> {
        let mut units = 0;
        let reaches = |c: char| {
            units += c.len_utf16();
            units >= self.column as usize
        };
        let start = line.find(reaches).unwrap_or(line.len());
        let rest = &line[start..];
        let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        start..start + word.max(rest.chars().next().map_or(0, char::len_utf8))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_counts_utf16_units_and_may_lie_past_the_end() {
        let line = "\t\"😀名\" + totl;";
        let at = |column| {
            let problem =
                SourceProblem { file: String::new(), line: 1, column, is_error: true, message: String::new() };
            &line[problem.range_in(line)]
        };
        assert_eq!([0, 5, 10, 14, 99].map(at), ["\t", "名", "totl", ";", ""]);
    }
}
