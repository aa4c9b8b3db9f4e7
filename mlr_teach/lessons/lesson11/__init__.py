"""Lesson 11: interactions and transformations."""
