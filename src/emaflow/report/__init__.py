"""The report, its figures and the viewer."""
