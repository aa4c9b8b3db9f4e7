"""Lesson 15: choosing a model."""
