# Fuzzes every reader of untrusted bytes for longer than a developer would. See docs/architecture.md.
name: fuzz

on:
  schedule:
    - cron: "43 2 * * 6"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 330
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: actions/setup-go@v6
        with: {go-version: "1.26", check-latest: true}
      - run: go run github.com/go-task/task/v3/cmd/task@v3.45.4 fuzz -- 15m
      - run: go run github.com/go-task/task/v3/cmd/task@v3.45.4 govulncheck
        if: always()
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: failing-inputs
          path: internal/**/testdata/fuzz
