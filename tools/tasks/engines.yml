version: "3"

tasks:
  engines:
    desc: Write one table with five engines and compare their sweeps with docs/engines.md (-- --update rewrites it)
    deps: [tools:engines, tools:duckdb]
    cmds:
      - go build -o bin/ ./cmd/coordinator
      - >-
        PATH="$PWD/bin:$PWD/.tools/duckdb/bin:$PATH"
        micromamba run --prefix "$PWD/.tools/engines" python -m tools.engines {{.CLI_ARGS}}

  readers:
    desc: Measure what each engine does with files that differ, and compare with the built-in results (-- --update keeps them)
    deps: [tools:engines]
    cmd: micromamba run --prefix "$PWD/.tools/engines" python -m tools.readers {{.CLI_ARGS}}
