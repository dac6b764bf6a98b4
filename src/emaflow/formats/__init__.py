"""Bytes to arrays and labels, and back."""
