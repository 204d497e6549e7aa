package rowscan

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"lakesweep/internal/column"
	"lakesweep/internal/profile"
)

// numbered is a file whose one column holds each row's number.
type numbered struct {
	parts      []column.Part
	skip, most int64
}

func (n numbered) Parts() []column.Part { return n.parts }

func (n numbered) Range(skip, rows int64) column.File { return numbered{n.parts, skip, rows} }

func (n numbered) Read(part int, _ []column.Pick, _ column.Crew, consume column.Consumer) error {
	first := n.skip
	for _, earlier := range n.parts[:part] {
		first += earlier.Rows
	}
	return consume(func(visit func(*column.Batch) error) (err error) {
		for row := int64(0); row < min(n.parts[part].Rows-n.skip, n.most) && err == nil; row++ {
			err = visit(&column.Batch{First: row, Rows: 1, Columns: []column.Vector{{Ints: []int64{first + row}}}})
		}
		return err
	})
}

func TestSharesAndRangesShowEachRowOnceUnderItsNumber(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		values, rows := numbered{most: 1 << 60}, 0
		for range 1 + r.IntN(6) {
			part := column.Part{Rows: r.Int64N(20), Bytes: r.Int64N(100<<20) * r.Int64N(2)}
			values.parts, rows = append(values.parts, part), rows+int(part.Rows)
		}
		open := func(context.Context) (column.File, func(), error) { return values, func() {}, nil }
		files, slots := make([]File, 1+r.IntN(5)), make(chan struct{}, 1+r.IntN(8))
		for i := range files {
			files[i] = File{Open: open, Share: i, Shares: len(files), Slots: slots, Local: true}
		}
		var mu sync.Mutex
		seen := make([]int, rows)
		err := Scan(t.Context(), files, func(_ Part, read func(func(*column.Batch, int64)) error) error {
			return read(func(batch *column.Batch, first int64) {
				mu.Lock()
				defer mu.Unlock()
				if batch.Columns[0].Ints[0] == first {
					seen[first]++
				}
			})
		})
		if err != nil || !slices.Equal(seen, slices.Repeat([]int{1}, rows)) || len(slots) > 0 {
			t.Fatalf("seed %d: saw %v, with %d slots still held: %v", seed, seen, len(slots), err)
		}
	}
}

func TestAPanicQuarantinesItsFileAndQuotesNothing(t *testing.T) {
	open := func(context.Context) (column.File, func(), error) { panic("a secret") }
	files := []File{{Open: open, Slots: make(chan struct{}, 1)}}
	err := Scan(t.Context(), files, nil)
	if why := files[0].Err; err != nil || why.Reason != profile.Corrupt || strings.Contains(why.Message, "secret") {
		t.Errorf("got %v and %v", err, why)
	}
}
