"""A download goes to its file in blocks, under a limit."""

import random
import tracemalloc
from tempfile import TemporaryFile

import pytest

from deepwell import LimitError, limits
from deepwell.fetching import transport
from deepwell.fetching.download import download
from deepwell.fetching.messages import Request
from tests.support.compression import ENCODERS
from tests.support.server import CUT, Answer

BODY = random.Random(1).randbytes(50_000) + bytes(3 * 2**20)


def fetch(web, server, folder):
    with TemporaryFile() as file:
        download(web.open_session(server.url), Request(server.url), None, file, folder)
        return file.read()


@pytest.mark.parametrize(("coding", "encode"), ENCODERS)
def test_a_retry_replaces_what_a_cut_body_left(serve, web, monkeypatch, tmp_path, coding, encode):
    monkeypatch.setattr(transport, "_BACKOFF_SECONDS", (0, 0))
    whole, headers = encode(BODY), {"Content-Encoding": coding}
    replies = iter([CUT, Answer(whole[:-20], headers=headers), Answer(whole, headers=headers)])
    assert fetch(web, serve(lambda _: next(replies)), tmp_path) == BODY


@pytest.mark.parametrize(("coding", "encode"), [ENCODERS[0], ENCODERS[4], ENCODERS[5]])
def test_a_bomb_meets_the_limit_in_little_memory(serve, web, monkeypatch, tmp_path, coding, encode):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 40 * 2**20)
    bomb = Answer(encode(bytes(48 * 2**20)), headers={"Content-Encoding": coding})
    server = serve(lambda _: bomb)
    tracemalloc.start()
    try:
        with pytest.raises(LimitError, match="40 MiB"):
            fetch(web, server, tmp_path)
        assert tracemalloc.get_traced_memory()[1] < 20 * 2**20
    finally:
        tracemalloc.stop()
