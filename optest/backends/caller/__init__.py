"""Running a kernel in the state that the caller of `optest.check` gave it."""
