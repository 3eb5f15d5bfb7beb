"""From examples to patterns."""
