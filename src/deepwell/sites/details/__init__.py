"""Opens the pages of each listed record, and adds what they show to it."""
