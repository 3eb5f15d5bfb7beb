"""Control queries, which settle what the pages of an answer leave open."""
