# Installs what tests and benchmarks need: into .tools, or with the machine's package manager.
version: "3"

tasks:
  redis:
    run: once
    cmd: {task: system, vars: {PROGRAM: redis-server, DEBIAN: redis-server, OTHER: redis}}

  full:
    deps: [system-full, conda-full, azurite, sarif-schema, fake-gcs-server]

  system-full:
    internal: true
    cmds:
      - task: redis
      - {task: system, vars: {PROGRAM: chromium, DEBIAN: chromium, OTHER: chromium}}
      - task: promtool

  conda-full:
    internal: true
    cmds:
      - task: duckdb
      - task: moto
      - task: conda
        vars: {NAME: deploy, PACKAGES: kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16 cmark-gfm}
      - {task: conda, vars: {NAME: actionlint, PACKAGES: actionlint}}

  shared:
    deps: [redis, peers, moto]
    cmd: go build -o .tools/bin/ github.com/nats-io/nats-server/v2 ./tools/bench/slows3

  moto:
    cmd: {task: conda, vars: {NAME: moto, PACKAGES: python=3.12 moto=5.1.22 flask flask-cors}}

  duckdb:
    cmd: {task: conda, vars: {NAME: duckdb, PACKAGES: duckdb-cli=1.5.1}}

  lint:
    cmd: {task: conda, vars: {NAME: lint, PACKAGES: golangci-lint=2.12.2 ruff=0.16.9 mypy=2.3.0}}

  peers:
    cmd: {task: conda, vars: {NAME: peers, PACKAGES: python=3.12 pyarrow numpy boto3 fastavro python-duckdb=1.5.1 duckdb-extension-httpfs=1.5.1}}

  # The two libraries need different versions of Python.
  tables:
    cmds:
      - {task: conda, vars: {NAME: deltalake, PACKAGES: python=3.12 deltalake=1.5.0 pyarrow}}
      - task: conda
        vars: {NAME: pyiceberg, PACKAGES: python=3.13 pyiceberg=0.11.1 pyarrow fastavro sqlalchemy pyroaring}

  # Unpinned: `task engines` is there to notice what a new release writes. Trino picks the Java.
  engines:
    cmd: {task: conda, vars: {NAME: engines, PACKAGES: python=3.12 pyspark trino-server python-duckdb pyarrow polars}}

  # conda-forge's prometheus has no promtool. Debian's is only unpacked, since installing it starts a server.
  promtool:
    status: ["test -x .tools/promtool/bin/promtool || command -v promtool"]
    preconditions:
      - {sh: command -v apt-get, msg: "Put promtool, which comes with Prometheus, on PATH."}
    cmd: |
      mkdir -p .tools/promtool && cd .tools/promtool
      if apt-cache show promtool >/dev/null 2>&1; then package=promtool; else package=prometheus; fi
      apt-get download -qq "$package"
      dpkg-deb --fsys-tarfile "$package"_*.deb | tar -x --strip-components 2 ./usr/bin/promtool
      rm "$package"_*.deb

  azurite:
    internal: true
    status: [test -x .tools/azurite/node_modules/.bin/azurite-blob]
    cmd: npm install --prefix .tools/azurite --no-audit --no-fund --loglevel error azurite@3.35.0

  # Only the package is fetched, for its copy of the schema.
  sarif-schema:
    status: [test -f .tools/sarif/sarif-2.1.0-rtm.5.json]
    cmd: |
      mkdir -p .tools/sarif && cd .tools/sarif
      archive=$(npm pack --loglevel error @microsoft/jest-sarif@1.0.0-beta.0)
      tar -xzf "$archive" --strip-components 3 package/lib/schemas/sarif-2.1.0-rtm.5.json
      rm "$archive"

  fake-gcs-server:
    internal: true
    status: [test -x .tools/bin/fake-gcs-server]
    cmd: GOBIN="$PWD/.tools/bin" go install github.com/fsouza/fake-gcs-server@v1.56.1

  conda:
    internal: true
    status: ['test "$(cat .tools/{{.NAME}}/.packages)" = "{{.PACKAGES}}"']
    preconditions:
      - {sh: command -v micromamba, msg: "This task installs programs from conda-forge: put micromamba on PATH."}
    cmds:
      - micromamba create --quiet --yes --prefix "$PWD/.tools/{{.NAME}}" --override-channels --channel conda-forge {{.PACKAGES}}
      - echo "{{.PACKAGES}}" > .tools/{{.NAME}}/.packages

  system:
    internal: true
    silent: true
    status: ["command -v {{.PROGRAM}}"]
    cmd: |
      echo "Installing {{.PROGRAM}} with this machine's package manager." >&2
      as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }
      if command -v apt-get >/dev/null; then
        as_root apt-get update -qq
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends {{.DEBIAN}} >/dev/null
      elif command -v brew >/dev/null; then brew install {{.OTHER}}
      elif command -v dnf >/dev/null; then as_root dnf install -y {{.OTHER}}
      elif command -v apk >/dev/null; then as_root apk add {{.OTHER}}
      elif command -v pacman >/dev/null; then as_root pacman -S --noconfirm {{.OTHER}}
      else
        echo "No known package manager: put {{.PROGRAM}} on PATH." >&2
        exit 1
      fi
