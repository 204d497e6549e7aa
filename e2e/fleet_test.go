//go:build unix

package e2e

import (
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/nats-io/nats.go"

	"lakesweep/internal/testenv"
	"lakesweep/tools/bench/slows3/server"
)

func TestAFleetAgreesWithOneProcess(t *testing.T) {
	t.Parallel()
	queue := startNATS(t)
	redis, _ := testenv.Redis(t)
	for range 2 {
		worker(t, "--nats", queue.ClientURL(), "--redis", redis, "--allow", engineLake(""))
	}
	args := []string{engineLake("trino-hive"), "--source", engineLake("spark-micros")}
	alone := coordinator(t, append([]string{"sweep"}, args...)...).wantExit(1, "timestamp.zone").stdout.String()
	// Only the proof and the findings are compared, because the counts below them differ with the cache.
	findings := alone[strings.Index(alone, "\n\n"):strings.Index(alone, "\nFiles ")]
	// Both sweeps run at once.
	for _, p := range []*process{
		coordinator(t, append([]string{"sweep", "--nats", queue.ClientURL()}, args...)...),
		coordinator(t, append([]string{"sweep", "--nats", queue.ClientURL(), "--redis", redis}, args...)...),
	} {
		mustContain(t, p.wantExit(1).stdout.String(), findings)
	}
	if messages, consumers := queue.Leftovers(); messages != 0 || consumers != 1 {
		t.Errorf("%d messages and %d consumers are left", messages, consumers)
	}
}

func TestAnotherWorkerTakesOver(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			lake := serveBucket(t, faultyLake(t, 10, 20), server.Options{})
			queue := startNATS(t).ClientURL()
			awaitStall := lake.stall(t, "day=02/")
			first := worker(t, "--nats", queue, "--allow", lake.url)
			run := sweep(t, lake.url, "--nats", queue)
			awaitStall()
			lake.onRead(func(*http.Request) {})
			first.signal(signal)
			worker(t, "--nats", queue, "--allow", lake.url)
			report := run.wantReport("fail", oneFault)
			if report.Files.Read != 200 || report.Rows != 600 {
				t.Errorf("%+v, and %d rows", report.Files, report.Rows)
			}
			if signal == syscall.SIGTERM {
				first.wantExit(0, "handed a batch back")
			}
		})
	}
}

func TestAFileThatKillsEveryWorkerIsQuarantinedAlone(t *testing.T) {
	t.Parallel()
	lake := serveBucket(t, healthyLake(t, 2, 2), server.Options{})
	queue := startNATS(t).ClientURL()
	var current atomic.Pointer[process]
	lake.onRead(func(r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "day=01/f0") {
			_ = current.Load().command.Process.Kill()
			<-r.Context().Done()
		}
	})
	run := sweep(t, lake.url, "--nats", queue)
	testenv.Eventually(t, "the sweep to end", func() bool {
		if p := current.Load(); p == nil || p.hasEnded() {
			current.Store(worker(t, "--nats", queue, "--allow", lake.url))
		}
		return run.hasEnded()
	})
	report := run.wantReport("incomplete", "unsupported day=01/f0")
	if report.Files.Read != 3 {
		t.Errorf("%+v", report.Files)
	}
}

func TestNoWorkerOfThisProtocol(t *testing.T) {
	t.Parallel()
	queue := startNATS(t)
	run := sweep(t, healthyLake(t, 1, 1), "--nats", queue.ClientURL())
	awaitLog := func(phrase string) {
		testenv.Eventually(t, phrase, func() bool { return strings.Contains(run.stderr.String(), phrase) })
	}
	awaitLog("no worker is connected")
	otherRelease := testenv.Must(nats.Connect(queue.ClientURL()))
	defer otherRelease.Close()
	testenv.Must(otherRelease.Subscribe("lakesweep.rollcall", func(m *nats.Msg) { _ = m.Respond([]byte("99")) }))
	awaitLog("answered with protocol 99")
	run.signal(syscall.SIGINT)
	report := run.wantReport("incomplete")
	if report.Files.Pending != 1 {
		t.Errorf("%+v", report.Files)
	}
	if messages, _ := queue.Leftovers(); messages != 0 {
		t.Errorf("%d messages are left", messages)
	}
}

func TestNATSOutOfReachIsIncomplete(t *testing.T) {
	t.Parallel()
	run := sweep(t, healthyLake(t, 1, 1), "--nats", "nats://127.0.0.1:"+strconv.Itoa(testenv.FreePort(t)))
	mustContain(t, run.wantReport("incomplete").Incomplete[0], "Cannot reach NATS at 127.0.0.1")
}

func TestAnIdleWorkerExits(t *testing.T) {
	t.Parallel()
	worker(t, "--nats", startNATS(t).ClientURL(), "--allow", t.TempDir(), "--idle-exit", "100ms").wantExit(0, "stopped")
	nowhere := "nats://127.0.0.1:" + strconv.Itoa(testenv.FreePort(t))
	worker(t, "--nats", nowhere, "--allow", t.TempDir(), "--idle-exit", "100ms").wantExit(3, "out of reach")
}

func TestAStoreThatThrottlesOrDenies(t *testing.T) {
	t.Parallel()
	lake := faultyLake(t, 5, 20)
	sweep(t, serveBucket(t, lake, server.Options{Throttle: 0.3}).url).wantReport("fail", oneFault)
	sweep(t, serveBucket(t, lake, server.Options{Deny: "day=02/f0"}).url).wantReport("incomplete", "denied day=02/f0")
}

func TestAStoreThatDropsConnections(t *testing.T) {
	t.Parallel()
	lake := serveBucket(t, faultyLake(t, 5, 4), server.Options{})
	var reads atomic.Int64
	lake.onRead(func(*http.Request) {
		n := reads.Add(1)
		if n < 10 && n%2 == 0 {
			panic(http.ErrAbortHandler)
		}
	})
	sweep(t, lake.url).wantReport("fail", oneFault)
}
