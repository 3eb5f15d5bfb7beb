"""The first guess: proposes examples from a page's main list, with no help from the user."""
