//! ZooKeeper, and going on to the next server.

use std::collections::BTreeSet;

use super::*;

/// Nothing listens on the first port.
const QUORUM: &str = "localhost:2180,localhost/;serviceDiscoveryMode=zooKeeper;sslTrustStore=ca.pem";

/// One of the pool has TLS and one has not. The third has crashed, and is tried first in a third of the jobs.
#[tokio::test]
#[ignore = "./x test secure"]
async fn jobs_spread_over_the_servers_that_are_up() {
    let (gateway, mut ports) = (gateway(&format!("{QUORUM};zooKeeperNamespace=test-pool")), BTreeSet::new());
    for _ in 0..30 {
        ports.insert(ask(&gateway, "SET hive.server2.thrift.port").await.unwrap());
    }
    assert_eq!(Vec::from_iter(ports), [10002, 10003].map(|port| format!("hive.server2.thrift.port={port}")));
}

#[tokio::test]
#[ignore = "./x test secure"]
async fn a_record_says_how_to_connect() {
    for cluster in [
        format!("{QUORUM};zooKeeperNamespace=test-bare;user=alice"),
        format!("{QUORUM};zooKeeperNamespace=test-web;{ALICE}"),
        format!("localhost:10004,localhost:10005/;{ALICE}"),
    ] {
        assert_eq!(who(&gateway(&cluster)).await.unwrap(), "alice");
    }
    // An older Hive with Kerberos registers only in a ZooKeeper that has it too.
    if env::var("DROVER_SECURE_VERSION").unwrap().starts_with('4') {
        let cluster = format!("{QUORUM};zooKeeperNamespace=test-kerberos\nkeytab = 'alice.keytab'");
        assert_eq!(who(&gateway(&cluster)).await.unwrap(), "alice");
    }
}

#[tokio::test]
#[ignore = "./x test secure"]
async fn a_wrong_quorum_is_named() {
    assert_refused(&[
        (QUORUM, "ZooKeeper has no /hiveserver2"),
        (&format!("{QUORUM};zooKeeperNamespace=zookeeper"), "no HiveServer2 is registered"),
        ("localhost:2180/;serviceDiscoveryMode=zooKeeper", "cannot ask ZooKeeper"),
        ("localhost:10002/;serviceDiscoveryMode=zooKeeper", "does not speak ZooKeeper's protocol"),
        // The second server would take any password.
        ("localhost:10005,localhost:10002/;user=alice;password=wrong-secret", "refused the login"),
    ])
    .await;
}
