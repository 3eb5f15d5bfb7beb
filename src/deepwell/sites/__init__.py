"""A query from conditions to records: fill, submit, page, follow, check."""
