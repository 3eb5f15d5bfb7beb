"""Fetches pages: the HTTP client, its sessions, and the browser."""
