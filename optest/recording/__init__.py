"""`optest record`: the calls that a torch program makes. This runs inside that program."""
