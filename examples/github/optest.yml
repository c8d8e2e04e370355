# Copy to .github/workflows/, and install optest and your framework in place of the pip line.
name: optest
on: pull_request
permissions:
  contents: read
jobs:
  precision:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0          # the gate reads the base branch's lock
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: pip install -r requirements.txt
      # Status 1 is left to the gate, which annotates each failure.
      - run: optest run -n auto --json results.json || test $? -eq 1
      - run: optest gate results.json --base "$BASE"
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
