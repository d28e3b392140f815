//! `drover-gateway doctor`, and settings that are refused at the start.

use std::process::Command;

use super::*;

/// Whether it succeeded, and all that it printed.
fn doctor(config: &str, options: &[&str]) -> (bool, String) {
    let (files, mut command) = (Files::new(), Command::new(PROGRAM));
    let beside_keys = env::var_os("DROVER_SECURE").map(|_| file(config));
    let path =
        beside_keys.as_ref().map_or_else(|| files.write("drover.toml", config).into(), |it| it.path().to_owned());
    let output = command.args(["doctor", "--config"]).arg(path).args(options).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[track_caller]
fn assert_says(report: &(bool, String), passes: bool, phrases: &[&str]) {
    let (passed, said) = report;
    println!("{said}");
    assert!(*passed == passes && phrases.iter().all(|it| said.contains(it)) && !said.contains("-secret"), "{said}");
}

#[test]
#[ignore = "./x test secure"]
fn each_link_is_reported() {
    let config = [
        "default-cluster = 'pool'\n".to_owned(),
        section("pool", "localhost/;serviceDiscoveryMode=zooKeeper;zooKeeperNamespace=test-pool\nca-file = 'ca.pem'"),
        section("sealed", &format!("localhost:10013/;{KERBEROS}\nkeytab = 'alice.keytab'")),
        section("clear", &format!("localhost:10005/;{ALICE}")),
        section("strict", "localhost:10009"),
    ]
    .concat();
    let phrases = [
        "ok    ZooKeeper",
        "localhost:10003 (binary over TLS, password) is Hive ",
        "FAIL  Hive       cannot connect to Hive at localhost:10004",
        "ok    Kerberos   alice@EXAMPLE.TEST has a ticket",
        "the password travels in clear text",
        "sqlstd.confwhitelist.append=hive\\.",
        "Hive refuses DFS",
        "error: 1 of ",
    ];
    assert_says(&doctor(&config, &[]), false, &phrases);
    assert_says(
        &doctor(&config, &["--cluster", "sealed", "--as", "bob"]),
        true,
        &["runs queries as bob", "Hive takes all"],
    );
    assert_says(&doctor(&config, &["--cluster", "sealed", "--as", "carol"]), false, &["hadoop.proxyuser."]);
}

#[test]
#[ignore = "./x test secure"]
fn a_wrong_store_is_named() {
    for (variables, words) in [
        ("sslTrustStore=trust.p12;trustStorePassword=wrong-secret", "trust.p12: its password is wrong"),
        ("sslTrustStore=trust.jks;trustStorePassword=wrong-secret", "trust.jks: its password is wrong"),
        ("sslTrustStore=krb5.conf", "holds no certificate"),
        ("sslKeyStore=client.jks", "holds no key"),
    ] {
        assert_says(&doctor(&section("a", &format!("localhost:10003/;ssl=true;{variables}")), &[]), false, &[words]);
    }
}

#[test]
fn wrong_settings_are_refused_before_any_connection() {
    let with = |rest: &str| section("a", &format!("localhost:0/;password=a-secret{rest}"));
    for (config, words) in [
        (String::new(), "has no section [clusters.NAME]"),
        (with("\nhiv = 1"), "line 3: unknown field `hiv`"),
        (with("' oops"), "line 2"),
        ("clusters = 'jdbc:hive2://a/;password=a-secret'".to_owned(), "line 1: invalid type"),
        ("[clusters.a]".to_owned(), "it needs hive, pig or hadoop"),
        (section("'a b'", "localhost:0"), "may hold only letters"),
        (with("") + &section("b", "localhost:0"), "default-cluster must be one of a, b"),
        (with(";ssl=yes"), "does not take ssl=yes, only true or false"),
        (with(";auth=browser"), "does not take auth=browser"),
        (with(";serviceDiscoveryMode=zooKeeperHA"), "only zooKeeper"),
        (with(";initFile=a.sql"), "does not take `initFile`"),
        (with("\npassword-file = 'missing'"), "/missing: No such file"),
        (with("\nca-file = 'ca.pem'"), "without ssl=true"),
        (with("\nkeytab = 'missing'"), "/missing: No such file"),
        (with("\npig = '/missing/pig'"), "there is no /missing/pig"),
    ] {
        assert_says(&doctor(&config, &[]), false, &[words]);
    }
    let in_arguments = ["--hive", "jdbc:hive2://localhost:0/;password=a-secret"];
    assert_says(&doctor("", &in_arguments), false, &["anyone can list a process's arguments"]);
}
