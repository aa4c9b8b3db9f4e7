"""Lesson 13: checking assumptions."""
