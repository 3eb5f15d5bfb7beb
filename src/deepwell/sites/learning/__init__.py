"""Learns from a query's pages how the site can be asked more cheaply next time."""
