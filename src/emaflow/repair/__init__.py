"""Filling in the sensors that a recording has lost."""
