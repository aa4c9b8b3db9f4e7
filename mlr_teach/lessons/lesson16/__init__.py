"""Lesson 16: your own data."""
