"""One property of a call in each file. A check reads an outcome and never calls a kernel."""
