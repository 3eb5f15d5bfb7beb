"""Pages as values: their markup, tree, text and URLs. Nothing here uses the network."""
