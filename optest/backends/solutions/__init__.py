"""Building and calling the solution of a benchmark's problem, in a process of its own."""
