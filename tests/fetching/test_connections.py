"""Proxies, certificate chains, odd headers and slow servers."""

import socketserver
import ssl
import threading
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from deepwell import BrowserError, FetchError, Web, limits
from deepwell.errors import DisallowedError, FetchTimeoutError
from deepwell.pages.text import text_of


def text_at(web, url, **options):
    return text_of(web.load(url, **options).document)


@contextmanager
def raw_server(handle):
    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            with suppress(OSError):
                handle(self.rfile, self.connection)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def head_of(incoming):
    return b"".join(iter(lambda: (line := incoming.readline()).strip() and line, b""))


def by_proxy_alone():
    """The site's name resolves nowhere, so only a proxy can answer for it."""
    return Web(resolver=lambda _: [], rate=1000)


@pytest.mark.parametrize("scripts", [False, True])
def test_a_proxy_is_used_but_not_for_loopback(serve, monkeypatch, scripts):
    site, proxy = serve(lambda _: "direct"), serve(lambda _: "by proxy")
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "")
    with by_proxy_alone() as web:
        assert text_at(web, "http://site.invalid/", scripts=scripts) == "by proxy"
    with Web() as web:
        assert text_at(web, site.url) == "direct"


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_a_socks_proxy(monkeypatch, scheme):
    hosts = []

    def handle(incoming, connection):
        incoming.read(incoming.read(2)[1])
        connection.sendall(b"\5\0")
        hosts.append(incoming.read(incoming.read(5)[4] + 2)[:-2])
        connection.sendall(b"\5\0\0\1" + bytes(6))
        head_of(incoming)
        connection.sendall(b"HTTP/1.0 200 OK\r\n\r\nby socks")

    with raw_server(handle) as address, by_proxy_alone() as web:
        monkeypatch.setenv("http_proxy", f"{scheme}://{address}")
        monkeypatch.setenv("no_proxy", "")
        assert text_at(web, "http://site.invalid/") == "by socks"
    assert set(hosts) == {b"site.invalid"}


@pytest.mark.parametrize(
    "line",
    [
        b"X-Frame-Options : DENY",
        b"Cache Control: none",
        b"no colon at all",
        b": no name",
        b"X-Name: M\xfcller\r\n  folded",
        b"Content-Length: many",
        b"Transfer-Encoding: identity",
    ],
)
def test_header_lines_that_browsers_pass_over(line):
    def handle(incoming, connection):
        head_of(incoming)
        connection.sendall(b"HTTP/1.1 200 OK\r\n" + line[:4])
        time.sleep(0.01)
        connection.sendall(line[4:] + b"\r\nConnection: close\r\n\r\nfine")

    with raw_server(handle) as address, Web() as web:
        assert text_at(web, f"http://{address}/") == "fine"


def test_bytes_in_cookies_and_redirects_are_sent_back_as_they_came():
    heads = []

    def handle(incoming, connection):
        heads.append(head_of(incoming))
        moved = b"302 Found\r\nLocation: /find?q=M\xfcller\r\nSet-Cookie: last=M\xfcller"
        connection.sendall(
            b"HTTP/1.0 %s\r\n\r\n." % (moved if b"GET / " in heads[-1] else b"200 OK")
        )

    with raw_server(handle) as address, Web() as web:
        web.load(f"http://{address}/")
    assert heads[-1].startswith(b"GET /find?q=M%FCller ")
    assert b"Cookie: last=M\xfcller\r\n" in heads[-1]


def test_dripping_headers_count_towards_the_time_limit(monkeypatch):
    def handle(incoming, connection):
        connection.sendall(b"HTTP/1.1 200 OK\r\n")
        while True:
            connection.sendall(b"X-Wait: 1\r\n")
            time.sleep(0.05)

    monkeypatch.setattr(limits, "REQUEST_SECONDS", 0.3)
    with raw_server(handle) as address, pytest.raises(FetchTimeoutError, match="took over"):
        Web().load(f"http://{address}/")


def test_a_long_crawl_delay_is_announced_and_a_longer_one_refused(serve, caplog):
    from deepwell.fetching.messages import Response
    from deepwell.fetching.robots import RobotsCache, logger

    logger.addHandler(caplog.handler)
    reply = lambda request: Response(request.url, 200, (), b"User-agent: *\nCrawl-delay: 30")  # noqa: E731
    assert RobotsCache().check("http://site.invalid/", reply) == 30
    logger.removeHandler(caplog.handler)
    assert "Waiting 30 s" in caplog.text
    with Web() as web, pytest.raises(DisallowedError, match="asks for 86400 s"):
        web.load(serve(lambda _: "ok", robots="User-agent: *\nCrawl-delay: 86400").url)


class Issued:
    """A key and its certificate."""

    def __init__(self, name, issuer=None, *, issuer_url=None, is_authority=True):
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.name = x509.Name.from_rfc4514_string(f"CN={name}")
        issuer, now = issuer or self, datetime.now(UTC)
        extensions = [
            x509.BasicConstraints(is_authority, None),
            x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]),
            x509.SubjectKeyIdentifier.from_public_key(self.key.public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(issuer.key.public_key()),
            x509.KeyUsage(True, False, False, False, False, is_authority, False, False, False),
        ]
        if issuer_url:
            method = x509.AuthorityInformationAccessOID.CA_ISSUERS
            place = x509.AccessDescription(method, x509.UniformResourceIdentifier(issuer_url))
            extensions.append(x509.AuthorityInformationAccess([place]))
        builder = x509.CertificateBuilder(
            issuer.name, self.name, self.key.public_key(), 1, now - timedelta(1), now + timedelta(1)
        )
        for one in extensions:
            builder = builder.add_extension(one, isinstance(one, x509.BasicConstraints))
        self.certificate = builder.sign(issuer.key, hashes.SHA256())

    def file(self, folder):
        key = self.key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        path = folder / f"{id(self)}.pem"
        path.write_bytes(self.certificate.public_bytes(Encoding.PEM) + key)
        return str(path)


@pytest.fixture
def site_without_chain(serve, tmp_path, monkeypatch):
    def start(issuer, trusted, *, names_issuer=True):
        authority = serve(lambda _: issuer.certificate.public_bytes(Encoding.DER))
        leaf = Issued("site", issuer, issuer_url=names_issuer and authority.url, is_authority=False)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(leaf.file(tmp_path))
        monkeypatch.setenv("SSL_CERT_FILE", trusted.file(tmp_path))
        return serve(lambda _: "ok", tls=context)

    return start


def test_a_missing_intermediate_certificate_is_fetched(site_without_chain):
    root = Issued("root")
    with Web() as web:
        assert text_at(web, site_without_chain(Issued("middle", root), root).url) == "ok"


def test_an_intermediate_certificate_in_ssl_cert_file_is_enough(site_without_chain):
    middle = Issued("middle", Issued("root"))
    with Web() as web:
        assert text_at(web, site_without_chain(middle, middle, names_issuer=False).url) == "ok"


@pytest.mark.parametrize("kind", ["its own root", "another root's", "no authority"])
def test_a_fetched_certificate_is_not_taken_on_trust(site_without_chain, kind):
    root = Issued("root")
    issuer = {
        "its own root": Issued("root"),
        "another root's": Issued("middle", Issued("root")),
        "no authority": Issued("customer", root, is_authority=False),
    }[kind]
    site = site_without_chain(issuer, root)
    with Web() as web, pytest.raises(FetchError, match="TLS certificate"):
        web.load(site.url)
    assert not site.log


def test_a_sandbox_that_cannot_start_names_the_way_out(tmp_path, monkeypatch):
    program = tmp_path / "browser"
    program.write_text(
        '#!/bin/sh\ncase "$*" in *--no-sandbox*) ;; *) echo "No usable sandbox!" >&2 ;; esac\nexit 1\n'
    )
    program.chmod(0o755)
    monkeypatch.setenv("DEEPWELL_BROWSER", str(program))
    monkeypatch.setattr("os.geteuid", lambda: 1000)
    with pytest.raises(BrowserError, match="DEEPWELL_NO_SANDBOX=1"):
        assert Web().browser
    monkeypatch.setenv("DEEPWELL_NO_SANDBOX", "1")
    with pytest.raises(BrowserError, match="did not start"):
        assert Web().browser
