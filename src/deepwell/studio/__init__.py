"""Teach a site by pointing and clicking."""

from deepwell.studio.app import open_studio

__all__ = ["open_studio"]
