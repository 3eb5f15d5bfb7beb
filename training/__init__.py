"""Fits the weights files. `python -m training.fit --help` says how."""
