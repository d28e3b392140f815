//! What a statement's log tells about it.

use crate::limits;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Activity {
    /// The server has shown no log.
    #[default]
    Unknown,
    /// Waiting for its turn, or changing the metastore.
    Preparing,
    /// Running tasks, which write only to a hidden folder.
    Computing,
    /// Putting the result in place. The old files go before the new ones come.
    Moving,
}

#[derive(Default)]
pub struct Trace {
    pub activity: Activity,
    pub dag_runs: bool,
    /// Whether a task has begun that does more than compute.
    pub may_have_written: bool,
    errors: String,
    in_error: bool,
}

impl Trace {
    pub fn read(&mut self, line: &str) {
        let task = line.strip_prefix("INFO  : Starting task [").and_then(|task| task.split([':', ']']).nth(1));
        self.activity = match (task, self.activity) {
            (Some("MOVE"), _) => Activity::Moving,
            (Some("MAPRED"), _) => Activity::Computing,
            (_, Activity::Unknown) => Activity::Preparing,
            (_, activity) => activity,
        };
        self.may_have_written |= task.is_some_and(|task| task != "MAPRED");
        self.dag_runs |= line.starts_with("INFO  : Status: Running");
        self.in_error = line.starts_with("ERROR : ") || self.in_error && !line.starts_with("INFO  : ");
        if self.in_error && self.errors.len() < limits::DETAIL_BYTES {
            self.errors.extend(["\n", line]);
        }
    }

    /// Outside Tez, Hive's error holds only the outermost exception. Its causes are in the log.
    pub fn complete(&self, error: String) -> String {
        if error.contains("\n\tat ") { error } else { error + &self.errors }
    }
}

pub fn tez_session(line: &str) -> Option<&str> {
    line.strip_prefix("INFO  : Status: Running (Executing on YARN cluster with App id ")?.split(')').next()
}

pub fn mapreduce_application(line: &str) -> Option<String> {
    Some(format!("application_{}", line.strip_prefix("INFO  : Starting Job = job_")?.split(',').next()?))
}
