"""The engine that drives the HTS binaries."""
