package format

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"lakesweep/internal/column"
	"lakesweep/internal/digest"
	"lakesweep/internal/format/input"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
	"lakesweep/internal/testenv"
)

var cutSeeds = flag.Uint64("cut-seeds", 16, "how many files of each format to cut up")

// cut is a way to read a file that must not change what is found.
type cut struct {
	pieceSize, cores int
	memory           int64
}

var uncut = cut{pieceSize: 8 << 20, memory: 1 << 30}

// courteous lets other goroutines run at each read, so that they overtake each other on any machine.
type courteous struct{ *bytes.Reader }

func (c courteous) ReadAt(p []byte, offset int64) (int, error) {
	runtime.Gosched()
	return c.Reader.ReadAt(p, offset)
}

// outcome is all that a worker learns of a file.
type outcome struct {
	profile             profile.Profile
	layout              shape.Layout
	profileErr, rowsErr string
	// hashes has each row's under its number.
	hashes []digest.Hash
}

// read also spells the rows if it is asked to, and counts the goroutines that helped.
func (c cut) read(t *testing.T, name string, data []byte, spells bool) (found outcome, rows []string, helpers int64) {
	t.Helper()
	memory := input.NewMemory(c.memory)
	f := input.New(t.Context(), name, int64(len(data)), courteous{bytes.NewReader(data)}, memory)
	f.PieceSize, f.Crew = c.pieceSize, make(column.Crew, c.cores)
	defer requireAllGivenBack(t, f, c.memory)
	reader, req := NewReader(&shape.Pool{}, 0), profile.Request{Count: true}
	var err error
	found.profile, err = reader.Read(f, req)
	found.profileErr = fmt.Sprint(err)
	picks := textPicks
	if err == nil && found.profile.Shape.Format == shape.Parquet {
		picks = column.PickAll(found.profile.Shape.Fields)
	}
	if err == nil {
		found.layout, found.profile.Shape = found.profile.Shape.Layout, nil
	}
	file, err := reader.Values(f, req)
	var mu sync.Mutex
	var consumers atomic.Int64
	for part := 0; err == nil && part < len(file.Parts()); part++ {
		before := len(found.hashes)
		consumers.Add(-1)
		err = file.Read(part, picks, f.Crew, func(batches column.Batches) error {
			consumers.Add(1)
			hasher := digest.NewHasher(picks)
			return batches(func(b *column.Batch) error {
				hashes, first := hasher.Rows(b), before+int(b.First)
				runtime.Gosched()
				mu.Lock()
				defer mu.Unlock()
				found.hashes = append(found.hashes, make([]digest.Hash, max(first+b.Rows-len(found.hashes), 0))...)
				for i, hash := range hashes {
					// A row that came twice would double.
					found.hashes[first+i] = found.hashes[first+i].Plus(hash)
					if spells {
						rows = append(rows, b.JSON(picks, i))
					}
				}
				return nil
			})
		})
	}
	if err != nil {
		found.hashes, found.rowsErr = nil, err.Error()
	}
	return found, rows, max(consumers.Load(), 0)
}

func requireAllGivenBack(t *testing.T, f *input.File, memory int64) {
	t.Helper()
	f.Close()
	if !f.Lease().Try(memory/2) || len(f.Crew) > 0 {
		t.Errorf("memory or %d cores are still held", len(f.Crew))
	}
}

func TestWhereAFileIsCutChangesNothing(t *testing.T) {
	for name, write := range trickyWriters {
		t.Run(name, func(t *testing.T) {
			var helpers, refused int64
			for seed := range *cutSeeds {
				r := rand.New(rand.NewPCG(seed, 7))
				f, isSound := write(t, r, 30+r.IntN(oneOf(r, 300, 3000))), seed%2 == 0
				if !isSound {
					f.data = damage(r, f.data)
				}
				want, rows, _ := uncut.read(t, f.name, f.data, isSound)
				if isSound && (!slices.Equal(rows, f.rows) || want.profile.Rows != int64(len(rows))) {
					t.Fatalf("seed %d: counted %d and read %d rows, which are not the %d that were written: %s",
						seed, want.profile.Rows, len(rows), len(f.rows), want.rowsErr)
				}
				if want.rowsErr != "" {
					refused++
				}
				for range 3 {
					c := cut{pieceSize: len(f.data)/(8<<r.IntN(8)) + 1 + r.IntN(16), cores: 1 + r.IntN(6)}
					c.memory = oneOf[int64](r, 1<<10, 32<<20, 1<<30)
					got, _, joined := c.read(t, f.name, f.data, false)
					helpers += joined
					if !reflect.DeepEqual(got, want) {
						t.Fatalf("seed %d, %+v:\n got %s\nwant %s", seed, c, got, want)
					}
				}
			}
			if helpers == 0 || refused == 0 {
				t.Errorf("%d goroutines helped, and %d files were refused", helpers, refused)
			}
		})
	}
}

func (o outcome) String() string {
	var sum digest.Digest
	sum.Add(o.hashes)
	return fmt.Sprintf("%d rows counted (%s), %v read (%s), %+v",
		o.profile.Rows, o.profileErr, sum, o.rowsErr, o.profile.Contents)
}

// countingReader counts the bytes that are fetched.
type countingReader struct {
	*bytes.Reader
	fetched atomic.Int64
}

func (c *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	c.fetched.Add(int64(len(p)))
	return c.Reader.ReadAt(p, offset)
}

func TestSharingAFileFetchesNoByteTwice(t *testing.T) {
	for _, write := range trickyWriters {
		tricky := write(t, rand.New(rand.NewPCG(1, 1)), 5000)
		var fetched [2]int64
		for i, cores := range []int{0, 4} {
			stored := &countingReader{Reader: bytes.NewReader(tricky.data)}
			f := input.New(context.Background(), tricky.name, stored.Size(), stored, input.NewMemory(1<<30))
			f.PieceSize = 1 << 10
			file := testenv.Must(NewReader(&shape.Pool{}, 0).Values(f, profile.Request{}))
			crew := make(column.Crew, cores)
			testenv.NoError(t, file.Read(0, textPicks[:1], crew, func(batches column.Batches) error {
				return batches(func(*column.Batch) error { return nil })
			}))
			fetched[i] = stored.fetched.Load()
		}
		if fetched[0] == 0 || fetched[1] != fetched[0] {
			t.Errorf("%s: one goroutine fetched %d bytes, and several %d", tricky.name, fetched[0], fetched[1])
		}
	}
}
