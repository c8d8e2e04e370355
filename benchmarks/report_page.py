"""`optest report` on a run of the whole library, copied for three backends, beside reading the same files as JSON.

    python benchmarks/report_page.py RESULTS.json

Then the page in Chromium, beside the page of that run's first op alone. Exits 1 if a ratio misses its target.
"""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

BACKENDS = ("torch", "paddle", "jax")
TARGETS = {"write the report": 6, "open the page": 5, "clear the search": 25}
ROUNDS = 7
CHROMIUM_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
READ = "import json, sys\nfor path in sys.argv[1:]: json.load(open(path))"
# Reading a height makes the browser lay the page out.
OPENED = "document.body.offsetHeight && performance.getEntriesByType('navigation')[0].loadEventEnd / 1000"
SEARCHED = """() => {
  const start = performance.now();
  document.querySelector("#filters input").dispatchEvent(new Event("input", { bubbles: true }));
  return document.body.offsetHeight && (performance.now() - start) / 1000;
}"""


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True)


def write_copies(results: Path, folder: Path) -> tuple[list[Path], Path]:
    """A file for each backend, and one with only the first op."""
    run = json.loads(results.read_bytes())
    for backend in BACKENDS:
        for row in (*run["jobs"], *run["results"]):
            row |= {"backend": backend, "kernel": backend if row["kernel"] == row["backend"] else row["kernel"]}
        (folder / f"{backend}.json").write_text(json.dumps(run))
    print(f"{len(run['results']) * len(BACKENDS):,} records")
    own = [each for each in run["results"] if each["op"] == run["results"][0]["op"]]
    (folder / "one.json").write_text(json.dumps(run | {"planned": len(own), "jobs": [], "results": own}))
    return [folder / f"{backend}.json" for backend in BACKENDS], folder / "one.json"


def in_browser(browser: Browser, report: Path) -> tuple[float, float]:
    """The median seconds to open a page, and to draw its board again."""
    page, rounds = browser.new_page(viewport={"width": 1400, "height": 900}), []
    for _ in range(ROUNDS):
        page.goto("about:blank")
        page.goto(report.as_uri())
        rounds.append((page.wait_for_function(OPENED).json_value(), page.evaluate(SEARCHED)))
    opening, searching = map(statistics.median, zip(*rounds, strict=True))
    return opening, searching


def main() -> int:
    if len(sys.argv) != 2 or not (chromium := shutil.which("chromium")):
        sys.exit(f"{__doc__}\nIt needs chromium on PATH.")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        files, one = write_copies(Path(sys.argv[1]), Path(folder))
        large, small = Path(folder, "large.html"), Path(folder, "small.html")
        writing = seconds(lambda: python("-m", "optest", "report", *files, "--html", large))
        reading = seconds(lambda: python("-c", READ, *files))
        python("-m", "optest", "report", one, "--html", small)
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        pairs = [(writing, reading), *zip(in_browser(browser, large), in_browser(browser, small), strict=True)]
        print(f"The page has {large.stat().st_size / 1e6:.1f} MB.\n")
    print("| step | seconds | peer | ratio | target |\n|---|---|---|---|---|")
    for (step, target), (ours, peer) in zip(TARGETS.items(), pairs, strict=True):
        print(f"| {step} | {ours:.3g} | {peer:.3g} | {ours / peer:.1f} | {target} |")
    return any(ours / peer > target for target, (ours, peer) in zip(TARGETS.values(), pairs, strict=True))


if __name__ == "__main__":
    sys.exit(main())
