//go:build unix

// Scale sweeps huge and awkward lakes whose listings and files are generated in memory, or for
// --check rows written to the temporary folder, which then needs 12 GB.
// Each sweep is a process of its own, whose peak memory covers the coordinator,
// the embedded NATS server and the worker together.
//
//	go run ./tools/bench/scale [SCENARIO...]
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"lakesweep/internal/cli"
	"lakesweep/internal/store"
)

// scenarioVariable tells a child process which lake to generate.
const scenarioVariable = "SCALE_SCENARIO"

func main() {
	for _, s := range slices.Concat(scenarios, rowScenarios()) {
		if s.name == os.Getenv(scenarioVariable) && s.onDisk != nil {
			os.Exit(cli.Coordinator(os.Args[1:], os.Stdout, os.Stderr))
		}
		if s.name == os.Getenv(scenarioVariable) {
			bucket := generatedBucket{scenario: s, content: s.contents(s.files)}
			open := func(context.Context, store.Location, int) (store.Driver, error) { return bucket, nil }
			os.Exit(cli.CoordinatorOn(map[string]store.Opener{"s3": open}, os.Args[1:], os.Stdout, os.Stderr))
		}
	}
	if err := measureAll(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func measureAll(names []string) error {
	state, err := os.MkdirTemp("", "lakesweep-scale-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(state)
	fmt.Printf("%-18s %9s %9s %9s %6s %9s %13s\n",
		"lake", "files", "seconds", "processor", "cores", "peak MiB", "report lines")
	for _, s := range slices.Concat(scenarios, rowScenarios()) {
		if (len(names) > 0 || s.onlyByName) && !slices.Contains(names, s.name) {
			continue
		}
		if err := measure(s, state); err != nil {
			return err
		}
	}
	return nil
}

func measure(s scenario, state string) error {
	sweep := exec.Command(os.Args[0], "sweep", "s3://new")
	lakes := filepath.Join(state, "lakes")
	if s.onDisk != nil {
		defer os.RemoveAll(lakes)
		if err := errors.Join(os.Mkdir(lakes, 0o700), s.onDisk(lakes)); err != nil {
			return err
		}
		sweep.Args[2] = filepath.Join(lakes, "target")
	}
	for flag := range strings.FieldsSeq(s.flags) {
		sweep.Args = append(sweep.Args, strings.NewReplacer("STATE", state, "LAKES", lakes).Replace(flag))
	}
	if s.hasCachedSource {
		stop, err := leaveOneFile(s, lakes, sweep)
		if err != nil {
			return err
		}
		defer stop()
	}
	sweep.Env = append(os.Environ(), scenarioVariable+"="+s.name)
	var stderr strings.Builder
	sweep.Stderr = &stderr
	forgetOwnPeak()
	start := time.Now()
	report, err := sweep.Output()
	if sweep.ProcessState.ExitCode() != s.wantExit || !strings.Contains(string(report), s.wantText) {
		return fmt.Errorf("%s: want exit %d and %q, got %w:\n%s%s",
			s.name, s.wantExit, s.wantText, err, report, &stderr)
	}
	peakMiB := sweep.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
	if runtime.GOOS == "darwin" { // it counts bytes, not kilobytes
		peakMiB >>= 10
	}
	lines := strings.Count(string(report), "\n")
	seconds, used := time.Since(start).Seconds(), sweep.ProcessState.UserTime()+sweep.ProcessState.SystemTime()
	fmt.Printf("%-18s %9d %9.1f %9.1f %6.1f %9d %13d\n",
		s.name, s.files, seconds, used.Seconds(), used.Seconds()/seconds, peakMiB, lines)
	return nil
}

// forgetOwnPeak keeps what it took to write a lake out of the next child's peak, which on Linux starts at its parent's.
func forgetOwnPeak() {
	runtime.GC() // pools are emptied by the second collection
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0o600) // other systems have no such file
}
