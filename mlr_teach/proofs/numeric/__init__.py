"""Exact evaluation on rational examples, which finds counterexamples."""
