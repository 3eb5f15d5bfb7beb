"""Word lists and patterns over human language."""
