"""Holding results to a lock file or to another run. It works from stored JSON alone, and runs nothing."""
