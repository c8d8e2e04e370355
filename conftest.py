# The examples are suites of their own: run pytest in their folders.
collect_ignore = ["examples"]
