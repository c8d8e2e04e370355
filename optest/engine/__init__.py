"""Plans jobs, runs their cases and collects results."""
