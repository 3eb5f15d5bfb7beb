"""From what the user typed to the state of each control. No I/O."""
