"""Pages indexed for learning, and measures of similarity between their parts."""
