"""Planning, the scheduler, known issues and the audit."""
