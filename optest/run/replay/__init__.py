"""`optest replay`: calls from a file, as cases."""
