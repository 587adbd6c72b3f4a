"""Adapters for other libraries. Each module imports its library, so import it by name."""
