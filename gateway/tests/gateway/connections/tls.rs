//! The site's authority in each kind of file, and certificates that must not be taken.

use super::*;

const SECURED: &str = "localhost:10003/;ssl=true";

#[tokio::test]
#[ignore = "./x test secure"]
async fn each_kind_of_trust_store_is_read() {
    assert_logs_in(&format!("{SECURED}\nca-file = 'ca.pem'"), "drover").await;
    for store in ["trust.p12;trustStorePassword=throwaway", "trust.jks;trustStorePassword=throwaway", "trust.jks"] {
        assert_eq!(who(&gateway(&format!("{SECURED};sslTrustStore={store}"))).await.unwrap(), "drover");
    }
    assert_eq!(who(&gateway("localhost:10008/;ssl=true;sslTrustStore=self-signed.jks")).await.unwrap(), "drover");
}

#[tokio::test]
#[ignore = "./x test secure"]
async fn a_wrong_certificate_is_named() {
    assert_refused(&[
        (SECURED, "give the site's authority in ca-file"),
        (&format!("{SECURED};sslTrustStore=self-signed.jks"), "not from a trusted authority"),
        ("localhost:10008/;ssl=true;sslTrustStore=ca.pem", "not from a trusted authority"),
        ("127.0.0.1:10003/;ssl=true;sslTrustStore=ca.pem", "not valid for name \"127.0.0.1\""),
        ("localhost:10003", "add ssl=true"),
        ("localhost:10002/;ssl=true;sslTrustStore=ca.pem", "remove ssl=true"),
        ("localhost:10007/;transportMode=http;ssl=true;sslTrustStore=ca.pem", "remove ssl=true"),
        ("localhost:10006/;transportMode=http", "ssl in the URL"),
    ])
    .await;
}
