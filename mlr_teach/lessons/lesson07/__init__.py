"""Lesson 07: estimating σ."""
