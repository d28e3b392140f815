//! HTTPS, and that nothing less is offered to a network.

use std::fs;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use reqwest::Certificate;

use super::*;

/// The files of a new key, its certificate, and the new authority that signed it.
pub fn certify(files: &Files) -> [String; 3] {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "throwaway");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let (key, names) = (KeyPair::generate().unwrap(), ["127.0.0.1".to_owned()]);
    let certificate = CertificateParams::new(names).unwrap().signed_by(&key, &authority).unwrap();
    [("key", key.serialize_pem()), ("certificate", certificate.pem()), ("authority", authority.pem())]
        .map(|(name, text)| files.write(name, &text))
}

pub fn trusting(authority: &str) -> reqwest::Client {
    let authority = Certificate::from_pem(&fs::read(authority).unwrap()).unwrap();
    reqwest::Client::builder()
        .no_proxy()
        .tls_built_in_root_certs(false)
        .add_root_certificate(authority)
        .build()
        .unwrap()
}

#[tokio::test]
async fn it_speaks_https_under_any_name_and_takes_up_a_renewed_certificate() {
    let files = Files::new();
    let [key, certificate, authority] = certify(&files);
    let guest = "https://editor.example";
    let company = Company::start(
        files,
        &["--pig", "true", "--tls-cert", &certificate, "--tls-key", &key, "--allow-origin", guest],
    );
    let (url, client) = (format!("{}/api/user", company.gateway.url), trusting(&authority));
    for (origin, status) in
        [("https://drover.example", 200), (guest, 200), ("http://drover.example", 403), ("https://site.example", 403)]
    {
        let request = client.get(&url).bearer_auth(company.token("bob")).header("host", "drover.example");
        let response = request.header("origin", origin).send().await.unwrap();
        assert_eq!(response.status(), status, "{origin}");
        assert_eq!(response.headers().contains_key("access-control-allow-origin"), origin == guest);
    }
    assert!(client.get(url.replace("https:", "http:")).send().await.is_err());
    assert_says(company.client("bob").status().await, "SSL_CERT_FILE");

    certify(&company.files);
    assert_eq!(trusting(&authority).get(&url).send().await.unwrap().status(), 401);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn users_code_cannot_read_its_key() {
    let files = Files::new();
    let [key, certificate, authority] = certify(&files);
    let pig = super::confinement::script(&files, "pig", &format!("cat {certificate} >&2 && exec cat {key} >&2"));
    let company = Company::start(files, &["--pig", &pig, "--tls-cert", &certificate, "--tls-key", &key]);
    let (jobs, client) = (format!("{}/api/jobs", company.gateway.url), trusting(&authority));
    let call = async |request: RequestBuilder| {
        request.bearer_auth(company.token("alice")).send().await.unwrap().text().await.unwrap()
    };
    let job = serde_json::to_vec(&job([pig_script(drover_protocol::Role::Stage, &["fs -ls"])])).unwrap();
    let accepted: Value = serde_json::from_str(&call(client.post(&jobs).body(job)).await).unwrap();
    let events = call(client.get(format!("{jobs}/{}/events", accepted["id"].as_str().unwrap()))).await;
    assert!(
        events.contains("BEGIN CERTIFICATE") && events.contains("Permission denied") && !events.contains("PRIVATE KEY"),
        "{events}"
    );
}

#[test]
fn off_loopback_it_needs_tls_and_users() {
    let (files, other) = (Files::new(), Files::new());
    let ([key, certificate, _], [other_key, ..]) = (certify(&files), certify(&other));
    let users = files.write("users.toml", "");
    for (options, words) in [
        (&["--listen", "0.0.0.0", "--users", &users][..], "needs TLS"),
        (&["--listen", "::", "--tls-cert", &certificate, "--tls-key", &key], "needs --users"),
        (&["--tls-cert", &certificate, "--tls-key", &other_key], "is not the key of --tls-cert"),
        (&["--tls-cert", &key, "--tls-key", &key], "holds no certificate"),
        (&["--tls-cert", &certificate, "--tls-key", &certificate], "holds no unencrypted key"),
    ] {
        let said = refusal_to_start(&files, &[&["--pig", "true"], options].concat());
        assert!(said.contains(words), "{said}");
    }
    assert_says(Client::new("http://drover.example", Some("token")), "clear text");
}
