"""The `deepwell` command."""
