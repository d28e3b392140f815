//! TLS towards Hive, with the site's own authority or the system's.

use std::error::Error as StdError;
use std::io;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, ensure};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tokio_rustls::rustls::client::WebPkiServerVerifier;
use tokio_rustls::rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use tokio_rustls::rustls::{
    AlertDescription, CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};

use super::if_closed;
use super::store::{Contents, Store};

type Certificates = Vec<CertificateDer<'static>>;

const NO_TLS: &str = "if it has no TLS, remove ssl=true from the URL";
const TRUST: &str = "give the site's authority in ca-file, or in sslTrustStore in the URL";

static SYSTEM: LazyLock<Certificates> = LazyLock::new(|| rustls_native_certs::load_native_certs().certs);

pub struct Tls {
    /// Without these, the system's are read on first use.
    trusted: Option<Certificates>,
    own: Option<Contents>,
}

impl Tls {
    /// Reads the files at once, so that a wrong one is found at the start.
    pub fn new(trusted: Option<Store>, own: Option<Store>) -> Result<Self> {
        let trusted = trusted.map(|store| store.certificates()).transpose()?;
        Ok(Self { trusted, own: own.map(|store| store.identity()).transpose()? })
    }

    pub async fn connect(&self, host: &str, socket: TcpStream) -> Result<TlsStream<TcpStream>> {
        let name = ServerName::try_from(host.to_owned())?;
        let stream = TlsConnector::from(Arc::new(self.config()?)).connect(name, socket).await;
        stream.map_err(|error| if_closed(error.into(), NO_TLS))
    }

    fn config(&self) -> Result<ClientConfig> {
        let provider = crate::cryptography();
        let trusted = self.trusted.as_ref().unwrap_or_else(|| &SYSTEM);
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(trusted.iter().cloned());
        ensure!(!roots.is_empty(), "no authority is trusted for TLS: {TRUST}");
        let chains = WebPkiServerVerifier::builder_with_provider(Arc::new(roots), provider.clone()).build()?;
        let verifier = Arc::new(Verifier { pinned: self.trusted.clone().unwrap_or_default(), chains });
        let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        let builder = builder.dangerous().with_custom_certificate_verifier(verifier);
        match &self.own {
            Some(Contents { certificates, key: Some(key) }) => {
                builder.with_client_auth_cert(certificates.clone(), key.clone_key()).context("sslKeyStore is unusable")
            }
            _ => Ok(builder.with_no_client_auth()),
        }
    }
}

/// Many sites put a server's self-signed certificate itself in the trust store, often one that names no host in the
/// way that the web requires. Such a server is known by that very certificate. Any other needs a chain and its name.
#[derive(Debug)]
struct Verifier {
    pinned: Certificates,
    chains: Arc<WebPkiServerVerifier>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        others: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if self.pinned.iter().any(|pinned| pinned == own) {
            return Ok(ServerCertVerified::assertion());
        }
        self.chains.verify_server_cert(own, others, name, ocsp, now)
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chains.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chains.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.chains.supported_verify_schemes()
    }
}

/// `None` if the error is not one of TLS.
pub fn explain(error: &(dyn StdError + 'static)) -> Option<String> {
    use AlertDescription::{BadCertificate, CertificateRequired, CertificateUnknown, UnknownCA};
    use CertificateError::{BadSignature, Other, UnknownIssuer};
    Some(match error.downcast_ref::<io::Error>()?.get_ref()?.downcast_ref::<Error>()? {
        Error::InvalidCertificate(UnknownIssuer | BadSignature | Other(_)) => {
            format!("its TLS certificate is not from a trusted authority: {TRUST}")
        }
        Error::InvalidCertificate(reason) => format!("its TLS certificate is not accepted: {reason}"),
        Error::AlertReceived(BadCertificate | CertificateRequired | CertificateUnknown | UnknownCA) => {
            "it wants a client certificate that it trusts: check sslKeyStore in the URL".to_owned()
        }
        Error::InvalidMessage(_) => format!("its answer is not TLS; {NO_TLS}"),
        other => format!("TLS failed: {other}"),
    })
}
