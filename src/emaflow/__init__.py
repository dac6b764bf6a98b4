"""Predict tongue, jaw and lip movement from text, audio or both."""

__version__ = "0.1.0"
