"""Lesson 03: the hat matrix."""
