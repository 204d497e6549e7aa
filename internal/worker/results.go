package worker

import (
	"errors"
	"sync"

	"golang.org/x/sync/semaphore"

	"lakesweep/internal/protocol"
	"lakesweep/internal/shape"
)

const (
	// A batch's profiles are held once as they are read, and once more as its result.
	resultCopies = 2
	// A shape in memory, with its columns and leaves, is about this many times its encoded size.
	shapeExpansion = 16
)

// resultMemory bounds the profiles that batches hold until their results are sent. A batch never waits for
// it, since the batches that hold it may be waiting for readers. It asks to be divided instead.
type resultMemory struct {
	// share is what a batch can count on, for each unit of its load.
	share int64
	// spare is lent to the batches that need more.
	spare *semaphore.Weighted
}

func newResultMemory(limit int64) resultMemory {
	half := limit / resultCopies / 2
	return resultMemory{share: max(half/maxLoad, 1), spare: semaphore.NewWeighted(half)}
}

var errOutgrown = errors.New("the batch's profiles outgrew the worker's memory")

// resultAccount adds up one batch's profiles.
type resultAccount struct {
	memory resultMemory
	files  int
	share  int64

	mu       sync.Mutex
	observed int
	// contents are taken to grow with the files that are still to come, and shapes are not.
	contentBytes, shapeBytes int64
	shapes                   map[*shape.Shape]bool
	lastShape                *shape.Shape
	borrowed                 int64
}

// add counts a profile, and reports whether the batch as a whole is still expected to fit.
func (a *resultAccount) add(o *protocol.Observation) (fits bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.observed++
	a.contentBytes += int64(len(o.Notes) + len(o.Values))
	if o.Shape != a.lastShape && !a.shapes[o.Shape] {
		a.shapes[o.Shape], a.lastShape = true, o.Shape
		// However small a batch was made, it would have a shape for each side of a cutover.
		if len(a.shapes) > 2 {
			a.shapeBytes += shapeExpansion * int64(len(o.Shape.Encoded()))
		}
	}
	if a.contentBytes+a.shapeBytes <= a.share/4 {
		return true
	}
	lacking := a.contentBytes*int64(a.files)/int64(a.observed) + a.shapeBytes - a.share - a.borrowed
	if lacking <= 0 {
		return true
	}
	fits = a.memory.spare.TryAcquire(lacking)
	if fits {
		a.borrowed += lacking
	}
	return fits
}

// filesThatFit returns how many files like those so far take half of a batch's share.
func (a *resultAccount) filesThatFit() int {
	return int(max(a.share*int64(a.observed)/(a.contentBytes+a.shapeBytes)/2, 1))
}

func (a *resultAccount) close() { a.memory.spare.Release(a.borrowed) }

// keep gives a file its profile. It fails with errOutgrown if the batch should be divided.
func (b *activeBatch) keep(f *file, o protocol.Observation) error {
	f.Observation = o
	if !b.results.add(&f.Observation) && b.Divisible && len(b.files) > 1 {
		return errOutgrown
	}
	return nil
}
