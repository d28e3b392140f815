//! How the sandbox runs a MapReduce program: in Hadoop's local mode, in a new JVM.

use super::settings::{self, Settings};

pub const HADOOP_JVM_OPTIONS: &[&str] = &[
    "-Dlog4j.configuration=drover-log4j.properties",
    "-Xlog:disable",
    "-XX:+UseSerialGC",
    // The optimizing compiler would double the cost of a small job, and a large one needs it. So it starts late.
    "-XX:Tier4InvocationThreshold=200000",
    "-XX:Tier4MinInvocationThreshold=24000",
    "-XX:Tier4CompileThreshold=600000",
    "-XX:Tier4BackEdgeThreshold=1600000",
];

pub fn hadoop_settings() -> Settings {
    settings::parse(include_str!("../../sandbox/hadoop.properties"), &[])
}
