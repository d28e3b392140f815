//! `drover-gateway doctor` on a whole cluster.

use std::process::Command;

use crate::site;

#[test]
#[ignore = "./x test cluster"]
fn the_doctor_tries_each_link() {
    let home = tempfile::tempdir().unwrap();
    let mut doctor = Command::new(site::program());
    let output = doctor.env("DROVER_HOME", home.path()).arg("doctor").args(site::options(&[])).output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    let passed: Vec<_> =
        report.lines().filter_map(|line| line.strip_prefix("  ok")?.split_whitespace().next()).collect();
    assert_eq!(passed, ["Hive", "Settings", "Hadoop", "YARN", "Pig", "Staging"], "{report}");
    assert!(output.status.success());
}
