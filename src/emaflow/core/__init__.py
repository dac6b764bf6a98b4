"""The records that every layer shares, errors, and safe files."""
