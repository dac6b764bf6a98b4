"""Phone times for untimed labels."""
