"""The `fastale` command."""
