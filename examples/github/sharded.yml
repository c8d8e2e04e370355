# As optest.yml, with the run divided among four machines.
name: optest
on: pull_request
permissions:
  contents: read
jobs:
  run:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: pip install -r requirements.txt
      # Status 1 is left to the gate, which annotates each failure.
      - run: optest run -n auto --shard "$SHARD/$SHARDS" --json "results-$SHARD.json.gz" || test $? -eq 1
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: results-${{ matrix.shard }}
          path: results-${{ matrix.shard }}.json.gz
  gate:
    needs: run
    if: ${{ !cancelled() }}       # a lost shard must fail the gate, not skip it
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0          # the gate reads the base branch's lock
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: pip install -r requirements.txt
      - uses: actions/download-artifact@v8
        with:
          pattern: results-*
          merge-multiple: true
      - run: optest gate results-*.json.gz --base "$BASE"
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
