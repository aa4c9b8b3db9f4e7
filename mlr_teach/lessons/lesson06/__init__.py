"""Lesson 06: the sampling distribution."""
