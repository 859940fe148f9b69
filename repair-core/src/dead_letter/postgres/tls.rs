use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::dead_letter::{Error, ErrorKind};

/// Trusts the authorities in `pems` and the system's. Blocks while it reads the system's.
///
/// Anyone can get a certificate from a public authority. So the server's name goes unchecked only
/// if there are `pems`, and then only they are trusted.
pub(super) fn connector(
    pems: &[String],
    allows_any_name: bool,
) -> Result<MakeRustlsConnect, Error> {
    let mut roots = RootCertStore::empty();
    for pem in pems {
        let given = CertificateDer::pem_slice_iter(pem.as_bytes()).flatten();
        if let (0, _) = roots.add_parsable_certificates(given) {
            let message = "sslrootcert or `root_certificates` holds no certificate in PEM";
            return Err(Error::new(ErrorKind::Invalid, message));
        }
    }
    // rustls panics when it has to choose a provider and another crate has turned on a second one.
    let provider = crypto::aws_lc_rs::default_provider();
    let algorithms = provider.signature_verification_algorithms;
    let config = ClientConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .map_err(|cause| Error::unavailable("cannot set up TLS", &cause))?;
    let config = if allows_any_name && !roots.is_empty() {
        let verifier = Arc::new(AnyNameVerifier { roots, algorithms });
        config
            .dangerous()
            .with_custom_certificate_verifier(verifier)
    } else {
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        config.with_root_certificates(roots)
    };
    Ok(MakeRustlsConnect::new(config.with_no_client_auth()))
}

/// Takes any certificate that one of the roots has signed, as `sslmode=verify-ca` asks.
#[derive(Debug)]
struct AnyNameVerifier {
    roots: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for AnyNameVerifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let parsed = ParsedCertificate::try_from(certificate)?;
        let all = self.algorithms.all;
        verify_server_cert_signed_by_trust_anchor(&parsed, &self.roots, chain, now, all)?;
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
