"""The command line, the pytest plugin and the Python call."""
