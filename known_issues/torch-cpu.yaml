version: 1
issues:
