"""Lesson 09: t tests and intervals."""
