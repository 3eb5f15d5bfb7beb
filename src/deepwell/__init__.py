"""Turn a searchable website into an API."""
