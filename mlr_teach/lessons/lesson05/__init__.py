"""Lesson 05: holding others fixed."""
