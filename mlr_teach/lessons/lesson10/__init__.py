"""Lesson 10: indicator variables."""
