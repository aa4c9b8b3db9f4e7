"""Lesson 08: F tests."""
