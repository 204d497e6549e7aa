package worker

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"lakesweep/internal/protocol"
	"lakesweep/internal/store"
	"lakesweep/internal/testenv"
	"lakesweep/internal/testenv/laketest"
)

func TestLocalBatchesReadEachFileAndGiveEveryCoreBack(t *testing.T) {
	folder := t.TempDir()
	listing := protocol.Listing{At: protocol.Location{Scheme: store.Local, Path: filepath.ToSlash(folder)}}
	var want []string
	for rows := 1; rows <= 50; rows++ {
		name := filepath.Join(folder, fmt.Sprint(rows))
		laketest.Write(t, name, laketest.Parquet("id int64", rows))
		listing.Files = append(listing.Files, testenv.Must(store.Disk{}.Stat(t.Context(), filepath.ToSlash(name))))
		want = append(want, fmt.Sprint(rows))
	}
	batch := &protocol.Batch{Pieces: []protocol.Piece{{Folder: listing.Pack(nil)}}}
	for _, c := range []struct{ cores, reads, batches int }{{4, 8, 1}, {4, 2, 3}, {1, 8, 3}, {2, 1, 5}} {
		p := NewProcessor(Options{Stores: &store.Stores{}, Trusting: true, Reads: c.reads})
		p.diskTurns = make(chan struct{}, c.cores)
		var batches sync.WaitGroup
		for range c.batches {
			batches.Go(func() { expectFiles(t, process(t, p, batch), strings.Join(want, " ")+" |") })
		}
		batches.Wait()
		if len(p.diskTurns) > 0 {
			t.Errorf("%+v: %d cores are still taken", c, len(p.diskTurns))
		}
	}
}
