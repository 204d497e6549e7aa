package acid

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// writePattern captures a base's write id, or a delta's kind, range and statement, and then a compaction's id.
var writePattern = regexp.MustCompile(
	`^(?:base_(-?\d{1,19})|(delete_)?delta_(\d{1,18})_(\d{1,18})(?:_(\d{1,9}))?)(?:_v(\d{1,18}))?$`)

// write is a base or a delta.
type write struct {
	isBase, isDelete bool
	// first and last are the ids of the writes that it holds.
	first, last int64
	// ofStatement means that it holds one statement of a write, beside which others may stand.
	ofStatement bool
	statement   int64
	// compaction is the id of the transaction that compacted it, or 0.
	compaction int64
	live       bool
}

// parseWrite returns nil for any other folder's name.
func parseWrite(name string) *write {
	// Every folder of every lake comes here, and nearly all are keys.
	if strings.Contains(name, "=") {
		return nil
	}
	match := writePattern.FindStringSubmatch(name)
	if match == nil {
		return nil
	}
	number := func(digits string) int64 {
		n, _ := strconv.ParseInt(digits, 10, 64) // a part that is absent gives 0
		return n
	}
	if match[1] != "" {
		return &write{isBase: true, first: math.MinInt64, last: number(match[1]), compaction: number(match[6])}
	}
	return &write{
		isDelete:    match[2] != "",
		first:       number(match[3]),
		last:        number(match[4]),
		ofStatement: match[5] != "",
		statement:   number(match[5]),
		compaction:  number(match[6]),
	}
}

// markLive marks the writes of a partition that no other covers.
func markLive(writes map[string]*write) {
	// A write sorts before all that it covers. A base starts before every delta.
	sorted := slices.SortedFunc(maps.Values(writes), func(a, b *write) int {
		return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(b.last, a.last),
			cmp.Compare(a.rank(), b.rank()))
	})
	var furthest *write
	for _, w := range sorted {
		if furthest == nil || w.last > furthest.last {
			furthest = w
		}
		w.live = w.first == furthest.first && w.last == furthest.last && w.rank() == furthest.rank()
	}
}

// rank orders the writes of one range: the latest compaction's delta and delete delta come first, and statements last.
func (w *write) rank() int64 {
	if w.ofStatement {
		return 1
	}
	return -w.compaction
}
