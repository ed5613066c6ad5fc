//! Whom an HTTPS connection trusts.

use std::io;
use std::path::Path;
use std::sync::Arc;

use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::pki_types::{CertificateDer, pem::PemObject};
use tokio_rustls::rustls::{ClientConfig, RootCertStore, crypto::ring};

use crate::{Error, Result};

/// Trusts the system's authorities, and those in a PEM file.
pub(super) fn connector(ca_file: Option<&Path>) -> Result<TlsConnector> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    if let Some(path) = ca_file {
        let pem = std::fs::read(path).map_err(Error::file(path))?;
        let certificates = CertificateDer::pem_slice_iter(&pem).flatten();
        if roots.add_parsable_certificates(certificates).0 == 0 {
            return Err(Error::file(path)(io::Error::other("holds no PEM certificate")));
        }
    }
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is light to build")]
    let provider = Arc::new(ring::default_provider());
    let config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(|error| Error::Options(error.to_string()))?
        .with_root_certificates(roots)
        .with_no_client_auth();
    Ok(Arc::new(config).into())
}
