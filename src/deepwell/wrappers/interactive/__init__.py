"""Interactive learning: examples arrive one click at a time."""
