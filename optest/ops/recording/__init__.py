"""`optest record`: the calls that a torch program makes.

All but `launching` runs inside that program, whose Python may have no optest. So it imports only the standard library,
torch and, relatively, this package.
"""
