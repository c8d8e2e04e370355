"""The command line, the pytest plugin and `optest.check`."""
