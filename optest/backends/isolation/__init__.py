"""Running a backend in a process that is allowed to die."""
