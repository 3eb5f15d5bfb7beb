"""Keeps the exchanges of a run in a WARC file, and answers a later run from that file."""
