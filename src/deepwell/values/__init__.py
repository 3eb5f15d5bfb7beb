"""Numbers, dates and labels: how they are read from text, and how they are written."""
