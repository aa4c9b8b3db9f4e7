"""Checks that each step of a derivation applies only a few known lemmas."""
