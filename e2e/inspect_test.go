//go:build unix

package e2e

import (
	"strings"
	"testing"

	"lakesweep/internal/testenv"
	"lakesweep/tools/bench/slows3/server"
)

func TestInspectReadsWhatASweepReadsAndFillsItsCache(t *testing.T) {
	t.Parallel()
	lake := serveBucket(t, faultyLake(t, 6, 10), server.Options{})
	queue := startNATS(t)
	redis, _ := testenv.Redis(t)
	worker(t, "--nats", queue.ClientURL(), "--redis", redis, "--allow", lake.url)
	inspect := func(gets int64, flags ...string) string {
		t.Helper()
		run := coordinator(t, append([]string{"inspect", lake.url}, flags...)...).wantExit(0, "180 rows, 60 files")
		if stats := lake.Stats(); stats.Get != gets {
			t.Errorf("%q: the store saw %+v", flags, stats)
		}
		stable, _, _ := strings.Cut(run.stdout.String(), "Cost")
		return stable
	}
	alone := inspect(60)
	mustContain(t, inspect(60, "--nats", queue.ClientURL()), alone)
	mustContain(t, inspect(0, "--redis", redis), alone)
	if files := sweep(t, lake.url, "--redis", redis).wantReport("fail", oneFault).Files; files.Cached != 60 {
		t.Errorf("the sweep had %+v", files)
	}
}

func TestInspectShowsWhatItReadByItsTimeout(t *testing.T) {
	t.Parallel()
	lake := serveBucket(t, healthyLake(t, 2, 1), server.Options{})
	lake.stall(t, "day=01")
	coordinator(t, "inspect", lake.url, "--timeout", "1s").wantExit(3, "Incomplete", "--timeout")
}

func TestTheManualShowsARealInspection(t *testing.T) {
	t.Parallel()
	const line = "inspect testdata/migration/new"
	mustContain(t, readFile(testenv.Root("README.md")), "go run ./cmd/coordinator "+line)
	command := coordinatorCommand(t, strings.Fields(line)...)
	command.Dir = testenv.Root()
	stable, _, _ := strings.Cut(launch(t, command).wantExit(0, "Columns").stdout.String(), "Cost")
	mustContain(t, readFile(testenv.Root("docs", "inspect.md")), line, stable)
}
