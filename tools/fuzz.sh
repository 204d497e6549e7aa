#!/usr/bin/env bash
# Runs each fuzz target for some time, under a cap on memory, one to a core. Run it at the repository's root.
#
#   tools/fuzz.sh [TIME [PATTERN]]
#
# PATTERN picks among lines such as "internal/format/orc FuzzRead". Go saves an input that fails in
# the package's testdata/fuzz, where it is a test from then on.
set -euo pipefail

export fuzz_time=${1:-5m} work=$PWD/.tools/fuzz
export memory_kib=$((2 << 20))
targets=$(grep -ro --include '*_test.go' '^func Fuzz\w*' internal | sed 's|/[^/]*:func | |' | sort | grep -E "${2:-.}") || {
  echo "No fuzz target matches ${2:-}." >&2
  exit 2
}

fuzz() {
  local package=$1 target=$2
  local stem=$work/${package//\//_}_$target TIMEFORMAT='%0U+%0S s of processor'
  # Only this module's code guides the search, which spares a second build of every SDK.
  go test -c -gcflags='lakesweep/...=-d=libfuzzer' -ldflags=-w -o "$stem.test" "./$package" || return 1
  local outcome=ok
  { time (
    cd "$package" && ulimit -d "$memory_kib" &&
      "$stem.test" -test.run '^$' -test.fuzz "^$target\$" -test.fuzztime "$fuzz_time" -test.fuzzminimizetime 200x \
        -test.parallel 1 -test.fuzzcachedir "$work/corpus/$package"
  ); } >"$stem.log" 2>&1 || outcome=FAILED
  rm "$stem.test"
  # Go's fuzzer sometimes reports the end of its own time as a failure.
  if grep -qx ' *context deadline exceeded' "$stem.log" && ! grep -q 'Failing input' "$stem.log"; then
    outcome=ok
  fi
  echo "$outcome $package $target: $(grep -o 'execs: [0-9]*' "$stem.log" | tail -1), $(tail -1 "$stem.log")"
  if [ "$outcome" != ok ]; then
    grep -v '^fuzz: elapsed' "$stem.log" | head -60
    return 1
  fi
}
export -f fuzz

mkdir -p "$work"
xargs -L 1 -P "${FUZZ_JOBS:-$(getconf _NPROCESSORS_ONLN)}" bash -c 'fuzz "$@"' - <<<"$targets"
