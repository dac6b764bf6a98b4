"""Forced alignment: times for untimed phones."""
