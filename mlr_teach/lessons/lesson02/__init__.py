"""Lesson 02: least squares."""
