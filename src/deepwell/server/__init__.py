"""Offers saved sites to other programs, over HTTP and MCP."""
