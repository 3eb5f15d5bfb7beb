"""Turn a searchable website into an API."""

__version__ = "0.1.0"
