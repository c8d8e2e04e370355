"""Judging the solutions of a benchmark's problems: the contract, the benchmark's own rule, and timing."""
