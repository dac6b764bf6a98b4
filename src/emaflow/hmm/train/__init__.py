"""The training recipes, written once for both engines."""
