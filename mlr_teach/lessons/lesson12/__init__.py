"""Lesson 12: collinearity and computing."""
