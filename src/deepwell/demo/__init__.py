"""A small library catalogue on loopback, to try deepwell on. Its books and people are invented."""
