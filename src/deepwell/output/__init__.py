"""Records to and from files: formats, safe replacement, and comparing two runs."""
