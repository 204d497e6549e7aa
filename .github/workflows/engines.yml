# Notices when a new release of an engine changes what it writes or reads. See docs/engines.md and docs/readers.md.
name: engines

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  engines:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version-file: go.mod}
      - uses: mamba-org/setup-micromamba@v2
        with: {init-shell: none}
      - run: go run github.com/go-task/task/v3/cmd/task@v3.45.4 engines -- --keep "$RUNNER_TEMP/engines"
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: engines
          path: ${{ runner.temp }}/engines

  readers:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        reader: [spark, trino, duckdb, pyarrow]
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version-file: go.mod}
      - uses: mamba-org/setup-micromamba@v2
        with: {init-shell: none}
      - run: go run github.com/go-task/task/v3/cmd/task@v3.45.4 readers -- ${{ matrix.reader }}
