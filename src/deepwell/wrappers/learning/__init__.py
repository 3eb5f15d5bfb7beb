"""The learner: finds the nodes of example values, then filters and patterns that select them."""
