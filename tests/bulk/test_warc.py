"""A WARC record gives its page or is reported."""

import pytest

from deepwell import DeepwellError, LimitError, limits
from deepwell.bulk.sources import WarcRange
from deepwell.bulk.warc import read_range, split_archive
from tests.support.compression import ENCODERS
from tests.support.registry import firms, page, table

BODY = page(table(firms(40))).encode()
CHUNKED = "Transfer-Encoding: Chunked"


def response(body, *headers, status="200 OK", kind="text/html"):
    lines = [f"HTTP/1.1 {status}", f"Content-Type: {kind}", *headers, "", ""]
    return "\r\n".join(lines).encode() + body


def record(block, *headers, kind="response"):
    lines = ["WARC/1.1", f"WARC-Type: {kind}", "WARC-Target-URI: https://firms.example/", *headers]
    lines += ["Content-Type: application/http; msgtype=response", f"Content-Length: {len(block)}"]
    return "\r\n".join([*lines, "", ""]).encode() + block + b"\r\n\r\n"


def chunks(body):
    pieces = [body[at : at + 100] for at in range(0, len(body), 100)]
    return b"".join(b"%x;a=b\r\n%s\r\n" % (len(piece), piece) for piece in [*pieces, b""])


@pytest.fixture
def read(tmp_path):
    def sources(*records):
        (tmp_path / "a.warc").write_bytes(b"".join(records))
        return list(read_range(WarcRange(str(tmp_path / "a.warc"))))

    return sources


@pytest.mark.parametrize(("coding", "encode"), ENCODERS)
def test_content_encodings(read, monkeypatch, coding, encode):
    header, encoded = f"Content-Encoding: {coding}", encode(BODY)
    *whole, cut = read(
        record(response(encoded, header, f"Content-Length: {len(encoded)}")),
        record(response(chunks(encoded), header, CHUNKED)),
        record(response(BODY, header, CHUNKED)),  # As the crawler decoded it.
        record(response(encoded[:-20], header)),
    )
    assert [each.body for each in whole] == [BODY] * 3
    assert "cut short" in str(cut)
    monkeypatch.setattr(limits, "PAGE_BYTES", 2**20)
    (bomb,) = read(record(response(encode(bytes(2**23)), header)))
    assert isinstance(bomb, LimitError)


@pytest.mark.parametrize(
    ("damaged", "said"),
    [
        (record(response(BODY[:-9], f"Content-Length: {len(BODY)}")), "cut short"),
        (record(response(chunks(BODY)[:500], CHUNKED)), "cut short"),
        (record(response(chunks(BODY).removesuffix(b"0;a=b\r\n\r\n"), CHUNKED)), "cut short"),
        (record(response(chunks(BODY).replace(b"Mill", b"Mills"), CHUNKED)), "chunks are broken"),
        (record(response(BODY), "WARC-Truncated: length"), "cut short"),
        (record(response(BODY), "WARC-Segment-Number: 1"), "cut short"),
        (record(response(BODY, status="206 Partial Content")), "cut short"),
        (record(response(b"\x01\x02\x03", "Content-Encoding: compress")), "decode as compress"),
        (record(response(b"{}", status="503 Busy", kind="application/json")), "HTTP 503"),
        (record(response(b"", status="429 Slow", kind="text/plain")), "HTTP 429"),
        (record(response(b"Sign in", status="401 Unauthorized")), "HTTP 401"),
        (record(response(b"Blocked", status="403 Forbidden")), "HTTP 403"),
        (record(response(b"", status="408 Timeout", kind="text/plain")), "HTTP 408"),
        (record(response(b"", status="451 Unavailable")), "HTTP 451"),
        (record(response(b"", status="304 Not Modified")), "revisit"),
        (record(response(b""), kind="revisit"), "revisit"),
        (record(b"", kind="revisit"), "revisit"),
        (record(b""), "no HTTP response"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_missing_page_is_reported_and_the_rest_go_on(read, damaged, said):
    error, after = read(damaged, record(response(BODY)))
    assert isinstance(error, DeepwellError) and said in str(error) and "firms.example" in str(error)
    assert after.body == BODY


def test_what_never_was_a_page_is_skipped(read):
    assert not read(
        record(response(b"", kind="image/png"), kind="revisit"),
        record(response(b"", status="301 Moved"), kind="revisit"),
        record(response(b"", status="204 No Content")),
        record(response(b"No robots.txt here", status="404 Not Found")),
        record(response(b"", status="410 Gone")),
        record(b"GET / HTTP/1.1\r\n\r\n", kind="request"),
    )


def test_ranges_report_each_record_once(read, tmp_path):
    whole = read(*[record(b"", kind="revisit"), record(response(BODY))] * 5)
    ranges = split_archive(str(tmp_path / "a.warc"), 2)
    assert len(ranges) == 3
    assert [type(each) for part in ranges for each in read_range(part)] == list(map(type, whole))
