"""The facts about an answer, and the judge that decides whether it is right and whole."""
