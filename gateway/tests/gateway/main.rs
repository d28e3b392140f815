//! The gateway as its callers see it: real processes, and real Hive wherever a job has to run.

mod faults;
mod http;
mod jobs;
mod lifecycle;
mod support;
