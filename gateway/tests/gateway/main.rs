//! The gateway as its callers see it: real processes, and real Hive or Pig wherever a job has to run.

mod connections;
mod faults;
mod history;
mod http;
mod jobs;
mod lanes;
mod lifecycle;
mod mapreduce_jar;
mod mapreduce_java;
mod people;
mod pig;
mod pig_lifecycle;
mod processes;
mod programs;
mod support;
mod uploads;
