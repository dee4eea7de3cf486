"""The `locutor` command."""
