"""Runs queries: the loop over pages, control queries, splits, batches and the journal."""
