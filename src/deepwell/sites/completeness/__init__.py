"""Decides whether what came back is whole and right."""
