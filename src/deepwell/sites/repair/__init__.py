"""Profiles a site's results, notices when they change, and repairs the saved site."""
