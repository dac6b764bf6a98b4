"""Trained models as plain arrays and trees."""
