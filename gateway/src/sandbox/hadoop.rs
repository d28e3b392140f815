//! How the sandbox runs a MapReduce program: in Hadoop's local mode, in a new JVM.

use super::settings::{self, Settings};

pub const HADOOP_JVM_OPTIONS: &[&str] = &["-Dlog4j.configuration=drover-log4j.properties", "-XX:+UseSerialGC"];

pub fn hadoop_settings() -> Settings {
    settings::parse(include_str!("../../sandbox/hadoop.properties"), &[])
}
