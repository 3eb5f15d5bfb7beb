"""A compressed body is given whole, or reported."""

import gzip

import pytest

from deepwell import FetchError
from deepwell.fetching import transport
from deepwell.fetching.compression import BodyError, codings_in, decompress
from tests.support.compression import ENCODERS
from tests.support.registry import firms, page, table
from tests.support.server import Answer, redirect

BODY = page(table(firms(40))).encode()


@pytest.mark.parametrize(("coding", "encode"), ENCODERS)
def test_a_body_cut_at_any_byte_is_refused(coding, encode):
    encoded, accepted = encode(BODY), []
    for length in range(len(encoded) + 1):
        try:
            accepted.append(decompress(encoded[:length], codings_in(coding)))
        except BodyError:
            continue
    # Nothing shows a cut that falls exactly between two members.
    assert accepted in ([BODY], [BODY[:99], BODY])


@pytest.mark.parametrize(("coding", "encode"), ENCODERS)
def test_a_cut_body_is_asked_for_again_and_then_reported(serve, web, monkeypatch, coding, encode):
    monkeypatch.setattr(transport, "_BACKOFF_SECONDS", (0,))
    whole = encode(BODY)
    bodies = iter([whole[:-20], whole, whole[:-20], whole[:-20]])
    site = serve(lambda _: Answer(next(bodies), headers={"Content-Encoding": coding}))
    assert web.load(site.url).body == BODY
    with pytest.raises(FetchError, match="is cut short"):
        web.load(site.url)


def test_an_empty_redirect_and_an_unknown_coding_are_no_faults(serve, web):
    replies = {
        "/": redirect("/list", **{"Content-Encoding": "gzip"}),
        "/list": Answer(gzip.compress(BODY) + b"\n", headers={"Content-Encoding": "UTF-8, gzip"}),
    }
    assert web.load(serve(lambda asked: replies[asked.path]).url).body == BODY
