//! The gateway as its callers see it: real processes, and real Hive or Pig wherever a job has to run.

mod faults;
mod http;
mod jobs;
mod lanes;
mod lifecycle;
mod pig;
mod pig_lifecycle;
mod processes;
mod support;
mod uploads;
