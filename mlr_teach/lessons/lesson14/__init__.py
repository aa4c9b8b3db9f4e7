"""Lesson 14: leverage and influence."""
