package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"lakesweep/internal/headstart"
)

// A sweep's live heap is a few megabytes or, for a million partitions, hundreds.
// Go's one percentage suits neither: it collects the first far too often, and
// lets the second double. Nor does one debug.SetMemoryLimit: under a limit of 512 MiB
// a million files peak at 563 MiB, or 224 with Go's percentage too, against 195 here.
const (
	// The heap may grow by headroom between collections, or by leastPercent if that is more.
	headroom     = 40 << 20
	leastPercent = 12
	// Go never lets the heap's goal fall below 4 MiB times the percentage.
	mostPercent = 100 * headroom / (4 << 20)
)

// paceCollector sets the percentage anew after each collection, unless the user has set one.
var paceCollector = sync.OnceFunc(func() {
	headstart.End()
	if os.Getenv("GOGC") == "" {
		repace(struct{}{})
	}
})

func repace(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100 * headroom / max(live[0].Value.Uint64(), 1)
	debug.SetGCPercent(int(min(max(percent, leastPercent), mostPercent)))
	runtime.AddCleanup(new([64]byte), repace, struct{}{})
}
