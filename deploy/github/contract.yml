# Holds what a pull request's job writes to the table's contract. See docs/pull-requests.md.
# Copy it to .github/workflows/, and set the repository variable LAKESWEEP_REPOSITORY to where you keep Lakesweep.
name: contract

on:
  pull_request:
  # Code scanning tells a pull request's new alerts by those of the main branch.
  push:
    branches: [main]

permissions:
  contents: read
  # The upload needs this in a private repository.
  actions: read
  security-events: write

env:
  LAKE: build/orders
  CONTRACT: contracts/orders.odcs.yaml

jobs:
  contract:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}

      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.LAKESWEEP_REPOSITORY }}
          path: .lakesweep
          persist-credentials: false
      - uses: actions/setup-go@v6
        with: {go-version-file: .lakesweep/go.mod, cache-dependency-path: .lakesweep/go.sum}
      - name: Install Lakesweep
        run: go -C .lakesweep install ./cmd/coordinator

      # Put your own job here. A few rows are enough, since the contract is about columns and types.
      - name: Write a sample of the table
        run: make "$LAKE"

      # Its exit code is the job's: 1 if the contract is broken, 2 for a wrong request, 3 if it is incomplete.
      - name: Hold it to the contract
        run: >-
          coordinator sweep "$LAKE" --contract "$CONTRACT" --timeout 15m
          --out "$RUNNER_TEMP/lakesweep.md" --out "$RUNNER_TEMP/lakesweep.sarif"

      - name: Show the report
        id: report
        if: ${{ !cancelled() }}
        run: |
          if [ -f "$RUNNER_TEMP/lakesweep.md" ]; then
            cat "$RUNNER_TEMP/lakesweep.md" >> "$GITHUB_STEP_SUMMARY"
            echo "written=true" >> "$GITHUB_OUTPUT"
          else
            echo "Lakesweep wrote no report, so nothing was checked. The log says why." >> "$GITHUB_STEP_SUMMARY"
          fi

      - name: Upload the findings
        if: ${{ !cancelled() && steps.report.outputs.written == 'true' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/lakesweep.sarif
          category: lakesweep-contract
