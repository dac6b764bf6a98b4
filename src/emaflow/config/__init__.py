"""Reading and checking the config, and planning the work that it asks for."""
