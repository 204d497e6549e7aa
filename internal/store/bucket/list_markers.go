package bucket

import (
	"slices"
	"sort"
	"strings"
	"sync"

	"lakesweep/internal/store"
)

// A flat listing may give a table's data files before the folder that marks it as one, and
// ListRequest.Markers promises otherwise. So a folder's files wait until the keys that could
// be markers, in it and in each folder above it, have been listed. Most folders end within
// a page, and wait no longer. For a large one, the store is asked for those keys at once.

// mostWaiting is how many files wait for a folder before its markers are asked for. Until the first
// files have gone the workers are idle, so then most of a page is enough.
const mostWaiting, mostWaitingAtFirst = 4000, 500

// gate holds files back until it is known which markers lie above them.
type gate struct {
	*lister
	mu sync.Mutex
	// listed holds the ranges of keys that are done with, sorted and apart.
	listed []span
	// waiting is keyed by the highest folder above the files whose markers are not known yet, with its slash.
	waiting map[string]*waitingFiles
	// passed counts the files that have gone.
	passed int
}

type waitingFiles struct {
	listings []store.Listing
	files    int
	asked    bool
}

// pass takes a page's listings, and the keys that the page is done with. It emits all that need wait no longer.
func (g *gate) pass(listings []store.Listing, done ...span) error {
	if len(g.Markers) == 0 {
		return g.emitAll(listings)
	}
	ready, large := g.sort(listings, done)
	if err := g.emitAll(ready); err != nil {
		return err
	}
	for _, folder := range large {
		if err := g.askForMarkers(folder); err != nil {
			return err
		}
	}
	return nil
}

func (g *gate) emitAll(listings []store.Listing) error {
	for _, listing := range listings {
		if err := g.Emit(listing); err != nil {
			return err
		}
	}
	return nil
}

// sort returns the listings that may go, and the folders for which too many files have come to wait.
func (g *gate) sort(listings []store.Listing, done []span) (ready []store.Listing, large []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, keys := range done {
		g.addListed(keys)
	}
	for folder, waiting := range g.waiting {
		if len(done) > 0 && g.knows(folder) {
			listings = append(listings, waiting.listings...)
			delete(g.waiting, folder)
		}
	}
	for _, listing := range listings {
		folder, waits := g.highestUnknown(listing.Folder)
		if !waits {
			ready, g.passed = append(ready, listing), g.passed+len(listing.Files)
			continue
		}
		if g.waiting[folder] == nil {
			g.waiting[folder] = &waitingFiles{}
		}
		waiting := g.waiting[folder]
		waiting.listings, waiting.files = append(waiting.listings, listing), waiting.files+len(listing.Files)
		tooMany := waiting.files >= mostWaiting || waiting.files >= mostWaitingAtFirst && g.passed < mostWaitingAtFirst
		if tooMany && !waiting.asked {
			waiting.asked, large = true, append(large, folder)
		}
	}
	return ready, large
}

func (g *gate) highestUnknown(folder string) (string, bool) {
	key := g.root
	if folder != "" {
		key += folder + "/"
	}
	for end := len(g.root); ; end += strings.IndexByte(key[end:], '/') + 1 {
		if !g.knows(key[:end]) {
			return key[:end], true
		}
		if end == len(key) {
			return "", false
		}
	}
}

// knows reports whether every key that could be a marker in a folder has been listed.
func (g *gate) knows(folder string) bool {
	return g.hasListed(span{folder, folderEnd(folder)}) ||
		!slices.ContainsFunc(g.Markers, func(start string) bool { return !g.hasListed(startingWith(folder + start)) })
}

// startingWith returns the keys with a prefix that ends in an ASCII byte.
func startingWith(prefix string) span {
	last := len(prefix) - 1
	return span{prefix, prefix[:last] + string(prefix[last]+1)}
}

func (g *gate) hasListed(keys span) bool {
	i := sort.Search(len(g.listed), func(i int) bool { return g.listed[i].to >= keys.to })
	return i < len(g.listed) && g.listed[i].from <= keys.from
}

func (g *gate) addListed(keys span) {
	if keys.from >= keys.to {
		return
	}
	first := sort.Search(len(g.listed), func(i int) bool { return g.listed[i].to >= keys.from })
	end := first
	for ; end < len(g.listed) && g.listed[end].from <= keys.to; end++ {
		keys = span{min(keys.from, g.listed[end].from), max(keys.to, g.listed[end].to)}
	}
	g.listed = slices.Replace(g.listed, first, end, keys)
}

// askForMarkers lists those of a folder's possible markers that the listing has not come to yet.
// It asks for them side by side, while the listing goes on.
func (g *gate) askForMarkers(folder string) error {
	for _, start := range g.Markers {
		keys := startingWith(folder + start)
		g.mu.Lock()
		known := g.hasListed(keys)
		g.mu.Unlock()
		if known {
			continue
		}
		if err := g.share(func() error { return g.askForMarker(keys) }); err != nil {
			return err
		}
	}
	return nil
}

func (g *gate) askForMarker(keys span) error {
	filter := folderFilter{lister: g.lister}
	// Without its slash, the marker is listed by name, however much it holds.
	err := g.eachPage(Request{Prefix: strings.TrimSuffix(keys.from, "/"), Shallow: true}, func(page Page) error {
		for _, marker := range page.Folders {
			filter.refusedFolder(marker)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return g.pass(nil, keys)
}
