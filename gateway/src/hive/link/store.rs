//! Certificates and keys in a file: PEM, or one of Java's stores, PKCS #12 and JKS. The content tells which.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use p12_keystore::{KeyStore, KeyStoreEntry, Pkcs12ImportPolicy};
use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};

const JKS_MAGIC: [u8; 8] = [0xfe, 0xed, 0xfe, 0xed, 0, 0, 0, 2];
const SHA1_BYTES: usize = 20;
const WRONG_PASSWORD: &str = "its password is wrong or missing";

pub struct Store {
    pub file: PathBuf,
    pub password: Option<String>,
}

#[derive(Default)]
pub struct Contents {
    /// With a key, its chain.
    pub certificates: Vec<CertificateDer<'static>>,
    pub key: Option<PrivateKeyDer<'static>>,
}

impl Store {
    pub fn certificates(&self) -> Result<Vec<CertificateDer<'static>>> {
        let all: Vec<_> = self.entries()?.into_iter().flat_map(|entry| entry.certificates).collect();
        ensure!(!all.is_empty(), "{} holds no certificate in PEM, PKCS #12 or JKS", self.file.display());
        Ok(all)
    }

    /// The first key, with its chain.
    pub fn identity(&self) -> Result<Contents> {
        let entry = self.entries()?.into_iter().find(|entry| entry.key.is_some());
        entry.with_context(|| format!("{} holds no key that its password opens", self.file.display()))
    }

    fn entries(&self) -> Result<Vec<Contents>> {
        let read = || match fs::read(&self.file)? {
            bytes if bytes.starts_with(&JKS_MAGIC) => jks(&bytes, self.password.as_deref()),
            bytes if bytes.starts_with(&[0x30]) => pkcs12(&bytes, self.password.as_deref().unwrap_or_default()),
            bytes => {
                let certificates = CertificateDer::pem_slice_iter(&bytes).collect::<Result<_, _>>()?;
                Ok(vec![Contents { certificates, key: PrivateKeyDer::from_pem_slice(&bytes).ok() }])
            }
        };
        read().with_context(|| format!("cannot read {}", self.file.display()))
    }
}

fn pkcs12(bytes: &[u8], password: &str) -> Result<Vec<Contents>> {
    let store = KeyStore::from_pkcs12(bytes, password, Pkcs12ImportPolicy::Strict).map_err(|error| match error {
        p12_keystore::error::Error::MacError(_) => anyhow!(WRONG_PASSWORD),
        other => anyhow!("it is no store in PKCS #12: {other}"),
    })?;
    let der = |certificate: &p12_keystore::Certificate| certificate.as_der().to_vec().into();
    let entries = store.entries().map(|(_, entry)| match entry {
        KeyStoreEntry::Certificate(certificate) => Contents { certificates: vec![der(certificate)], key: None },
        KeyStoreEntry::PrivateKeyChain(chain) => Contents {
            certificates: chain.certs().iter().map(der).collect(),
            key: Some(PrivateKeyDer::Pkcs8(chain.key().as_der().to_vec().into())),
        },
        KeyStoreEntry::Secret(_) => Contents::default(),
    });
    Ok(entries.collect())
}

/// As in Java, the certificates can be read without the password.
fn jks(bytes: &[u8], password: Option<&str>) -> Result<Vec<Contents>> {
    let (body, seal) = bytes.split_last_chunk::<SHA1_BYTES>().context("it is cut off")?;
    let secret: Vec<u8> = password.unwrap_or_default().encode_utf16().flat_map(u16::to_be_bytes).collect();
    ensure!(password.is_none() || sha1(&[&secret, b"Mighty Aphrodite", body]) == seal, WRONG_PASSWORD);
    let mut reader = Reader(body);
    reader.take(JKS_MAGIC.len())?;
    let entry = |reader: &mut Reader| {
        let (kind, _alias, _date) = (reader.number(4)?, reader.sized(2)?, reader.take(8)?);
        let (key, count) = match kind {
            1 => (jks_key(reader.sized(4)?, &secret), reader.number(4)?),
            2 => (None, 1),
            _ => bail!("it holds an entry of an unknown kind"),
        };
        let certificates = (0..count).map(|_| Ok(reader.sized(2).and(reader.sized(4))?.to_vec().into()));
        Ok(Contents { certificates: certificates.collect::<Result<_>>()?, key })
    };
    (0..reader.number(4)?).map(|_| entry(&mut reader)).collect()
}

/// A salt, the key under a stream of SHA-1 digests, and a check, after a header that names this scheme.
fn jks_key(protected: &[u8], secret: &[u8]) -> Option<PrivateKeyDer<'static>> {
    // In DER, the first byte of a long length counts the others.
    let content = |der: &[u8]| der.get(1).map(|&length| 2 + usize::from(length.saturating_sub(0x80)));
    let sequence = protected.get(content(protected)?..)?;
    let octets = sequence.get(2 + usize::from(*sequence.get(1)?)..)?;
    let (salt, rest) = octets.get(content(octets)?..)?.split_first_chunk::<SHA1_BYTES>()?;
    let (hidden, check) = rest.split_last_chunk::<SHA1_BYTES>()?;
    let blocks = std::iter::successors(Some(salt.to_vec()), |block| Some(sha1(&[secret, block])));
    let key: Vec<u8> = hidden.iter().zip(blocks.skip(1).flatten()).map(|(byte, mask)| byte ^ mask).collect();
    (sha1(&[secret, &key]) == check).then(|| PrivateKeyDer::Pkcs8(key.into()))
}

fn sha1(parts: &[&[u8]]) -> Vec<u8> {
    digest(&SHA1_FOR_LEGACY_USE_ONLY, &parts.concat()).as_ref().to_vec()
}

/// Reads what Java's `DataOutput` wrote, which is also ZooKeeper's encoding.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).context("it is cut off")
    }

    pub fn number(&mut self, width: usize) -> Result<usize> {
        Ok(self.take(width)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    /// Bytes after their count, which is so wide.
    pub fn sized(&mut self, width: usize) -> Result<&'a [u8]> {
        let count = self.number(width)?;
        self.take(count)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_damaged_store_yields_no_key(bytes in vec(prop_oneof![Just(0), 0..4_u8, any::<u8>()], 0..120)) {
            let entries = jks(&[&JKS_MAGIC[..], &[0, 0, 0, 1, 0, 0, 0, 1], &bytes].concat(), None).unwrap_or_default();
            prop_assert!(entries.iter().all(|entry| entry.key.is_none()) && jks_key(&bytes, b"").is_none());
        }
    }
}
