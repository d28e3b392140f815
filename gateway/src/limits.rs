//! What bounds the gateway's memory and disk. `docs/gateway.md` lists these for users.

use std::time::Duration;

const MIB: usize = 1 << 20;

pub const JOB_BYTES: usize = 32 * MIB;
pub const JOB_STEPS: usize = 100_000;
pub const LANE_CONNECTIONS: usize = 16;

/// All that callers are in the middle of sending, but for uploads.
pub const ARRIVING_BYTES: usize = 128 * MIB;
pub const SIGN_IN_BYTES: usize = 4096;
pub const CONNECTIONS: usize = 4096;
pub const ADDRESS_CONNECTIONS: usize = 256;
/// Sign-ins that may fail in a minute.
pub const ADDRESS_FAILURES: u32 = 30;
pub const NAME_FAILURES: u32 = 5;
pub const SESSION_TIME: Duration = Duration::from_secs(12 * 3600);
pub const USER_SESSIONS: usize = 20;

/// For each job. A lane that has begun holds its sessions until it ends.
pub const STEPS_AT_ONCE: usize = 4;
pub const LANES_AT_ONCE: usize = 8;

/// Jobs that wait or run.
pub const QUEUED_JOBS: usize = 256;
pub const QUEUED_BYTES: usize = 128 * MIB;

/// All uploads together, and how long one is kept after its last use.
pub const UPLOAD_BYTES: u64 = 4 << 30;
pub const UPLOAD_FILES: usize = 1000;
pub const UPLOAD_TIME: Duration = Duration::from_secs(7 * 24 * 3600);

/// Runs in the history, and how long one stays there that no list shows, such as a build.
pub const KEPT_RUNS: usize = 100_000;
pub const UNLISTED_TIME: Duration = Duration::from_secs(24 * 3600);
/// All results of a job, and about the most of one that a page holds.
pub const KEPT_ROW_BYTES: u64 = 2 << 30;
pub const PAGE_BYTES: usize = 4 * MIB;

/// For each job: its log and progress, and its rows and warnings.
pub const LOG_BYTES: usize = 4 * MIB;
pub const RESULT_BYTES: usize = 16 * MIB;

/// For each statement of Hive's, or script of Pig's.
pub const ROWS: usize = 1000;
pub const WARNINGS: usize = 100;
/// A table's description has a row for each column, and its format comes after them.
pub const DESCRIPTION_ROWS: usize = 20_000;

/// A log line, a message or a shown value.
pub const TEXT_BYTES: usize = 2000;
/// The engine's whole text of a failure.
pub const DETAIL_BYTES: usize = 64 << 10;
/// A line that Pig prints, such as a row, and the end of its log that is kept to explain a failure.
pub const PIG_TEXT_BYTES: usize = MIB;

/// A program in Java, and how long it may take to compile one or to look into a jar.
pub const SOURCES: usize = 1000;
pub const SOURCE_BYTES: usize = 4 * MIB;
pub const BUILD_TIME: Duration = Duration::from_secs(120);
/// The maps or reduces that a step asks for.
pub const TASKS: u32 = 100_000;
/// What each run of a program prints. It leaves room in the job's log for the other steps.
pub const PROGRAM_LOG_BYTES: usize = MIB;

/// Cuts `text` to `limit` bytes, and marks the cut.
pub fn shorten(text: &str, limit: usize) -> String {
    if text.len() <= limit { text.to_owned() } else { format!("{}…", &text[..text.floor_char_boundary(limit)]) }
}
