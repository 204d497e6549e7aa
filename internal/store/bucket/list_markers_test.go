package bucket

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"lakesweep/internal/store"
	"lakesweep/internal/testenv"
)

var testMarkers = []string{"_log/", "base_", "metadata/"}

func isTestMarker(name string) bool {
	return slices.ContainsFunc(testMarkers, func(start string) bool { return strings.HasPrefix(name+"/", start) })
}

// markedListing is what a listing that asks for markers did.
type markedListing struct {
	files int
	// early holds the markers that were asked about only after a file beside or below them had gone.
	early []string
	// requestsAtFirst counts the requests before the first file.
	requestsAtFirst int64
}

func listMarked(t *testing.T, m *model, method Method, enter func(string) bool) (l markedListing) {
	var mu sync.Mutex
	seen, emittedBelow := map[string]bool{}, map[string]bool{}
	testenv.NoError(t, New(m, Options{Listing: method, Timeout: time.Minute}).List(t.Context(), store.ListRequest{
		Root: "lake", Markers: testMarkers, Requested: func() {},
		Keep: func(_, name string) bool { return name != "" },
		Enter: func(folder string) bool {
			mu.Lock()
			defer mu.Unlock()
			parent, name := store.SplitPath(folder)
			if isTestMarker(name) && !seen[folder] && emittedBelow[parent] {
				l.early = append(l.early, folder)
			}
			seen[folder] = true
			return enter(folder)
		},
		Emit: func(listing store.Listing) error {
			mu.Lock()
			defer mu.Unlock()
			if l.files == 0 {
				l.requestsAtFirst = m.requests.Load()
			}
			l.files += len(listing.Files)
			for folder := listing.Folder; !emittedBelow[folder]; folder, _ = store.SplitPath(folder) {
				emittedBelow[folder] = true
			}
			return nil
		},
	}))
	return l
}

func TestNoFileGoesBeforeTheMarkersAboveIt(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		keys := randomKeys(random, "lake/", 0)
		for _, key := range slices.Clone(keys) {
			if random.IntN(20) == 0 {
				keys = append(keys, parentOf(key)+testMarkers[random.IntN(3)]+"7/f")
			}
		}
		if seed%5 == 0 {
			for i := range 2 * mostWaiting {
				keys = append(keys, fmt.Sprintf("lake/large/dt=%d/f%d", i/50, i))
			}
			keys = append(keys, "lake/large/metadata/v1", "lake/large/dt=7/metadata/v1")
		}
		enter := func(folder string) bool { return seed%2 == 0 || hash(len(folder)+int(folder[len(folder)-1]))%3 > 0 }
		for _, method := range []Method{Ranges, Prefixes} {
			m := newModel(append(keys, "lake/f"), 20+random.IntN(200))
			got := listMarked(t, m, method, enter)
			if want := len(m.wanted("lake", enter)); len(got.early) > 0 || got.files != want {
				t.Errorf("seed %d, %v: %d of %d files, late markers %q", seed, method, got.files, want, got.early)
			}
		}
	}
}

func TestLookingForMarkersCostsAPlainLakeLittle(t *testing.T) {
	lake := func(files int) *model {
		keys := make([]string, files)
		for i := range keys {
			keys[i] = fmt.Sprintf("lake/dt=%05d/f%d", i/100, i)
		}
		return newModel(keys, 1000)
	}
	for files, most := range map[int]int64{999: 1, 3000: 4} {
		small := lake(files)
		listMarked(t, small, Ranges, everything)
		if small.requests.Load() > most {
			t.Errorf("%d files took %d requests", files, small.requests.Load())
		}
	}
	// A large lake is still sent off as it is listed. On synctest's clock, each request takes as long as any other.
	large := lake(50_000)
	large.latency = time.Millisecond
	var got markedListing
	synctest.Test(t, func(t *testing.T) { got = listMarked(t, large, Ranges, everything) })
	if got.files != 50_000 || got.requestsAtFirst > 4 {
		t.Errorf("%d files, of which the first waited for %d requests", got.files, got.requestsAtFirst)
	}
}
