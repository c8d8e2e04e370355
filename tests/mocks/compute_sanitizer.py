"""Stands in for compute-sanitizer, with the mock driver writing the reports. MOCK_MODE picks a way to be awkward."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

parser = argparse.ArgumentParser(allow_abbrev=False)
parser.add_argument("--tool", choices=("memcheck", "initcheck", "racecheck"), required=True)
parser.add_argument("--log-file", type=Path, required=True)
parser.add_argument("--report-api-errors", choices=("all", "explicit", "no"))
parser.add_argument("--check-api-memory-access", choices=("yes", "no"))
parser.add_argument("--show-backtrace", choices=("yes", "no", "host", "device"))
parser.add_argument("--target-processes", choices=("all", "application-only"))
for option in ("--padding", "--launch-timeout", "--max-connections"):
    parser.add_argument(option, type=int)
parser.add_argument("command", nargs=argparse.REMAINDER)
options = parser.parse_args()

mode, log = os.environ.get("MOCK_MODE"), options.log_file
with open(os.environ["MOCK_CALLS"], "a") as calls:
    print(options.tool, os.environ.get("PYTORCH_NO_CUDA_MEMORY_CACHING"), file=calls)
log.write_text("========= COMPUTE-SANITIZER\n" + "========= Error: Device not supported.\n" * (mode == "refusing"))
held_back = log.with_name("held-back")
held_back.touch()
environment = {**os.environ, "MOCK_TOOL": options.tool, "MOCK_LOG": str(held_back if mode == "late" else log)}
status = subprocess.run(options.command, env=environment).returncode
text = log.read_text() + held_back.read_text()
if status:
    text += "========= Error: process didn't terminate successfully\n========= Target application returned an error\n"
if mode != "unfinished":
    text += f"========= ERROR SUMMARY: {text.count('=========     ')} errors\n"
log.write_text(text)
sys.exit(status)
