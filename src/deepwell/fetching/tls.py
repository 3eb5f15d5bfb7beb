"""TLS contexts, and the search for a certificate that a server leaves out of its chain.

Browsers fetch a missing issuer from the address in the certificate (RFC 5280, section 4.2.2.1).
"""

import os
import ssl
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

import httpx2

if TYPE_CHECKING:
    from cryptography.x509 import Certificate

_MOST_ISSUERS = 3
# OpenSSL's codes for "unable to get local issuer certificate" and "... verify the first".
_ISSUER_UNKNOWN = (20, 21)


@cache
def default_context(*settings: str | None) -> ssl.SSLContext:
    """Return a cached context, since loading certificates takes longer than a small query."""
    context = httpx2.create_ssl_context()
    if any(settings):
        # An authority that the user names is trusted, though it may not be a root.
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


def _roots() -> list[bytes]:
    import certifi

    context = ssl.create_default_context()
    if not (os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")):
        context.load_verify_locations(certifi.where())
    return context.get_ca_certs(binary_form=True)


def context_with(issuers: tuple[bytes, ...]) -> ssl.SSLContext:
    """Return a context that may build a chain through these certificates, but only to a root."""
    context = ssl.create_default_context(cadata=b"".join([*_roots(), *issuers]))
    context.verify_flags &= ~ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


def certificate_error(error: BaseException | None) -> ssl.SSLCertVerificationError | None:
    if error is None or isinstance(error, ssl.SSLCertVerificationError):
        return error
    return certificate_error(error.__cause__ or error.__context__)


def lacks_issuer(error: ssl.SSLCertVerificationError) -> bool:
    return getattr(error, "verify_code", None) in _ISSUER_UNKNOWN


def missing_issuers(leaf: bytes, fetch: Callable[[str], bytes]) -> tuple[bytes, ...]:
    """Return the authorities' certificates between a server's own and a trusted root, or none.

    Nothing that is fetched is taken on trust: each must be an authority's, signed by the next.
    """
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import Encoding

    roots = [one for data in _roots() for one in _parsed(data)]
    chain = _parsed(leaf)
    while 0 < len(chain) <= _MOST_ISSUERS:
        offered = (one for url in _issuer_urls(chain[-1])[:2] for one in _parsed(fetch(url)))
        if not (issuer := next((one for one in offered if _has_issued(one, chain[-1])), None)):
            break
        with suppress(x509.ExtensionNotFound, ValueError):
            is_authority = issuer.extensions.get_extension_for_class(x509.BasicConstraints).value.ca
            if is_authority and issuer.subject != issuer.issuer:
                chain.append(issuer)
                if any(_has_issued(root, issuer) for root in roots):
                    return tuple(one.public_bytes(Encoding.DER) for one in chain[1:])
                continue
        break
    return ()


def _parsed(data: bytes) -> "list[Certificate]":
    """Return the certificates in a DER, PEM or PKCS #7 file."""
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import pkcs7

    with warnings.catch_warnings(action="ignore"):  # Some old roots have odd serial numbers.
        with suppress(ValueError):
            return [x509.load_der_x509_certificate(data)]
        for load in (x509.load_pem_x509_certificates, pkcs7.load_der_pkcs7_certificates):
            with suppress(ValueError):
                return load(data)
    return []


def _issuer_urls(certificate: "Certificate") -> list[str]:
    from cryptography import x509

    with suppress(x509.ExtensionNotFound, ValueError):
        access = certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess)
        issuers = x509.oid.AuthorityInformationAccessOID.CA_ISSUERS
        places = (
            str(one.access_location.value) for one in access.value if one.access_method == issuers
        )
        return [url for url in places if url.startswith("http://")]
    return []


def _has_issued(issuer: "Certificate", certificate: "Certificate") -> bool:
    from cryptography.exceptions import InvalidSignature

    with suppress(InvalidSignature, TypeError, ValueError):
        certificate.verify_directly_issued_by(issuer)
        return True
    return False
