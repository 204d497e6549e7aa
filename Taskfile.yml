# Run with: go run github.com/go-task/task/v3/cmd/task@v3.45.4 TASK
version: "3"

includes:
  tools: {taskfile: tools/tasks/tools.yml, dir: .}
  engines: {taskfile: tools/tasks/engines.yml, dir: ., flatten: true}
  tables: {taskfile: tools/tasks/tables.yml, dir: ., flatten: true}
  package: {taskfile: tools/tasks/package.yml, dir: ., flatten: true}

tasks:
  default:
    silent: true
    cmd: "{{.TASK_EXE}} --list"

  build:
    desc: Build both programs into bin/
    cmd: go build -o bin/ ./cmd/...

  test:
    desc: Run the quick tests
    deps: [tools:redis]
    cmd: go test ./... {{.CLI_ARGS}}

  test:full:
    desc: Install the heavy parts, and run the tests that need them
    deps: [tools:full, tools:peers]
    vars:
      HEAVY: {sh: "grep -rlE '^//go:build.*full' --include '*_test.go' deploy e2e internal tools | sed 's|/[^/]*$||; s|^|./|' | sort -u | xargs"}
    cmd: go test -tags full {{.HEAVY}} {{.CLI_ARGS}}

  test:shared:
    desc: Run the acceptance suites, if their folder lies beside this one as ../shared
    deps: [tools:shared]
    cmd: go test -tags cases -run Shared -v ./e2e {{.CLI_ARGS}}

  test:race:
    desc: Run every package that starts goroutines under the race detector
    deps: [tools:redis]
    vars:
      CONCURRENT:
        sh: >-
          grep -rlE '^\s*go [a-z]|\.(Try)?Go\(|AfterFunc\(' --include '*.go' --exclude '*_test.go' internal
          | sed 's|/[^/]*$||; s|^|./|' | sort -u | xargs
    cmds:
      - CGO_ENABLED=1 go test -race -short -timeout 20m {{.CONCURRENT}} {{.CLI_ARGS}}
      # These tests drive the goroutines that share one file.
      - CGO_ENABLED=1 go test -race -short -run 'FileIsCut|SharingAFile' ./internal/format

  lint:
    desc: Vet, lint and type-check all code
    deps: [tools:lint]
    cmds:
      - go vet -tags full,cases ./...
      - .tools/lint/bin/golangci-lint run
      - .tools/lint/bin/ruff check tools
      - .tools/lint/bin/mypy --config-file tools/pyproject.toml

  bench:
    desc: Time Lakesweep against DuckDB, pyarrow, deltalake, pyiceberg and the floor (name lakes after --)
    deps: [tools:peers, tools:tables]
    cmds:
      - go build -o bin/ ./cmd/coordinator ./tools/bench/floor ./tools/bench/slows3
      - .tools/peers/bin/python tools/bench/compare.py bin .tools/lakes {{.CLI_ARGS}}
      - .tools/peers/bin/python tools/bench/compare_rows.py bin .tools/lakes {{.CLI_ARGS}}

  bench:scale:
    desc: Measure time and memory on huge and awkward lakes (name them after --)
    deps: [tools:redis]
    cmd: go run ./tools/bench/scale {{.CLI_ARGS}}

  bench:fleet:
    desc: Measure what more workers and a warm cache gain on a slow store
    deps: [tools:redis]
    cmd: go test -run '^$' -bench . -benchtime 1x ./e2e

  bench:growth:
    desc: Check that ten times the input takes about ten times as long (name the folder of fault scripts after --)
    deps: [build, tools:peers]
    vars:
      SCRIPTS: '{{.CLI_ARGS | default "../shared/suites/faults"}}'
    env: {COORDINATOR: bin/coordinator}
    cmd: >-
      .tools/peers/bin/python {{.SCRIPTS}}/run.py
      $(grep -l expect_linear {{.SCRIPTS}}/limit_*.py | sed 's|.*/||')

  nights:
    desc: Measure the false alarms and the catches of the nightly rules on simulated tables
    cmd: go run ./tools/nights {{.CLI_ARGS}}

  fuzz:
    desc: Fuzz each target under a cap on memory (-- TIME PATTERN; five minutes each by default)
    cmd: tools/fuzz.sh {{.CLI_ARGS}}

  govulncheck:
    desc: Look for known vulnerabilities in what the programs call
    cmd: go run golang.org/x/vuln/cmd/govulncheck@v1.10.0 {{.CLI_ARGS}} ./cmd/...
