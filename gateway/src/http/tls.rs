//! The gateway's own certificate. It is read for each connection, so a renewed one needs no restart.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, anyhow, ensure};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};

use crate::lock;

pub struct Tls {
    certificate: PathBuf,
    key: PathBuf,
    /// The chain that is in use, as its file has it.
    latest: Mutex<(Vec<u8>, TlsAcceptor)>,
}

impl Tls {
    pub fn new(certificate: &Path, key: &Path) -> Result<Self> {
        let chain =
            fs::read(certificate).with_context(|| format!("--tls-cert: cannot read {}", certificate.display()))?;
        let acceptor = acceptor(&chain, key)?;
        Ok(Self { certificate: certificate.to_owned(), key: key.to_owned(), latest: Mutex::new((chain, acceptor)) })
    }

    /// Halfway through a renewal the two files do not match, and the old pair stays.
    pub fn acceptor(&self) -> TlsAcceptor {
        let mut latest = lock(&self.latest);
        if let Ok(chain) = fs::read(&self.certificate)
            && chain != latest.0
            && let Ok(acceptor) = acceptor(&chain, &self.key)
        {
            *latest = (chain, acceptor);
        }
        latest.1.clone()
    }
}

fn acceptor(chain: &[u8], key: &Path) -> Result<TlsAcceptor> {
    let chain: Vec<_> = CertificateDer::pem_slice_iter(chain).collect::<Result<_, _>>().unwrap_or_default();
    ensure!(!chain.is_empty(), "--tls-cert: the file holds no certificate in PEM");
    let key = fs::read(key).with_context(|| format!("--tls-key: cannot read {}", key.display()))?;
    // The parser's own words may quote the file.
    let key = PrivateKeyDer::from_pem_slice(&key)
        .map_err(|_| anyhow!("--tls-key: the file holds no unencrypted key in PEM"))?;
    let config = ServerConfig::builder_with_provider(crate::cryptography()).with_safe_default_protocol_versions()?;
    let config = config.with_no_client_auth().with_single_cert(chain, key);
    Ok(Arc::new(config.context("--tls-key is not the key of --tls-cert")?).into())
}
