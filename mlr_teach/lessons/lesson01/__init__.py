"""Lesson 01: the matrix model."""
