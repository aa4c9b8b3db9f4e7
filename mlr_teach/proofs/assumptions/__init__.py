"""Assumptions: their declaration, the built-in catalog, and their combination into a context."""
