"""Each Content-Encoding header that deepwell reads, with a function that writes such a body."""

import gzip
import zlib

import brotli

from deepwell.fetching.compression import zstd

ENCODERS = [
    ("gzip", gzip.compress),
    ("x-gzip", lambda body: gzip.compress(body[:99]) + gzip.compress(body[99:])),
    ("deflate", zlib.compress),
    ("deflate", lambda body: zlib.compress(body, wbits=-15)),
    ("br", lambda body: brotli.compress(body, quality=4)),
    ("zstd", zstd.compress),
    ("zstd", lambda body: zstd.compress(body[:99]) + zstd.compress(body[99:])),
    ("gzip, BR", lambda body: brotli.compress(gzip.compress(body))),
]
