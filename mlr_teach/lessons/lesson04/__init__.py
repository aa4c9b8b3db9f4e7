"""Lesson 04: sums of squares."""
