"""`python -m optest` for each line of its input, in a fork. Importing optest would take half of a small run."""

import importlib
import json
import os
import runpy
import sys

for command in ("main", "run_command", "suite_commands"):
    importlib.import_module(f"optest.cli.{command}")

while line := sys.stdin.readline():
    if not (child := os.fork()):
        break
    print(child, flush=True)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
else:
    sys.exit()

arguments, cwd, environment, output = json.loads(line)
os.chdir(cwd)
os.environ.clear()
os.environ.update(environment)
sys.argv[1:] = arguments
sys.path[:1] = map(os.path.abspath, [cwd, *filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))])
with open(os.devnull) as nothing, open(output, "a") as file:
    for source, target in ((nothing, 0), (file, 1), (file, 2)):
        os.dup2(source.fileno(), target)
runpy.run_module("optest", run_name="__main__", alter_sys=True)
