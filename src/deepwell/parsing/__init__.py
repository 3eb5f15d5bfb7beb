"""2P grammars and the best-effort parser, over boxes."""
