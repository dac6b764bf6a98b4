"""Finding, pairing, checking and splitting recordings."""
