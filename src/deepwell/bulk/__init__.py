"""The same job over many pages."""
