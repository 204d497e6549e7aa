// Package rowscan reads the rows of many files at once, and those of one file on every core that is idle.
package rowscan

import (
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"lakesweep/internal/column"
	"lakesweep/internal/format/input"
	"lakesweep/internal/profile"
	"lakesweep/internal/store"
)

// File is a file to read, or one of so many shares of it.
type File struct {
	// Open returns its values, and a function that frees them.
	Open          func(context.Context) (column.File, func(), error)
	Picks         []column.Pick
	Share, Shares int
	// Wants, unless it is nil, says which parts are to be read.
	Wants func(Part) bool
	// Slots has the goroutines that read files of this kind, and their parts. Cores may help within a part.
	Slots, Cores column.Crew
	// Local means that reading some bytes twice costs little.
	Local bool
	// Err is set if the file turns out to be unreadable.
	Err *profile.Unreadable
}

// Part is a run of rows that can be read apart.
type Part struct {
	// File is a place among the files, and First the number of the part's first row in that.
	File  int
	First int64
	// Rows is negative if it is unknown.
	Rows int64
	// index is its place among the file's own parts, and skip how many of that one's rows come before it.
	index   int
	skip    int64
	isRange bool
}

// Visitor is called once on each goroutine that reads some of a part. It calls read to be shown that
// goroutine's batches, in rising order, each with the number of its first row, and returns its error.
type Visitor func(part Part, read func(func(batch *column.Batch, first int64)) error) error

// Scan shows a visitor the parts of the files. An error is no fault of a file.
func Scan(ctx context.Context, files []File, visit Visitor) error {
	group, groupCtx := errgroup.WithContext(ctx)
	for i := 0; i < len(files) && groupCtx.Err() == nil; i++ {
		f := &files[i]
		if f.Open == nil {
			continue
		}
		select {
		case f.Slots <- struct{}{}:
			group.Go(func() error { return f.settle(groupCtx, f.scan(groupCtx, i, visit)) })
		case <-groupCtx.Done():
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return context.Cause(ctx)
}

func (f *File) settle(ctx context.Context, err error) error {
	if shortage := store.Shortage(err); shortage != nil {
		return shortage
	}
	unreadable, isOwnFault := errors.AsType[*profile.Unreadable](err)
	if isOwnFault && ctx.Err() == nil {
		f.Err = unreadable
		return nil
	}
	return err
}

func (f *File) open(ctx context.Context) (values column.File, closeFile func(), err error) {
	defer input.QuarantineQuietly(&err)
	return f.Open(ctx)
}

// scan starts with one slot, and gives it back.
func (f *File) scan(ctx context.Context, place int, visit Visitor) error {
	giveBack := sync.OnceFunc(func() { <-f.Slots })
	defer giveBack()
	values, closeFile, err := f.open(ctx)
	if err != nil {
		return err
	}
	defer closeFile()
	parts := f.shareOf(values, place)
	if f.Wants != nil {
		parts = slices.DeleteFunc(parts, func(part Part) bool { return !f.Wants(part) })
	}
	// Sharing within a part costs a little, so it is for where there are too few parts to go round.
	var crew column.Crew
	if len(parts) < cap(f.Cores) {
		crew = f.Cores
	}
	return f.Slots.Share(len(parts), giveBack, func(i int) error { return f.read(ctx, values, parts[i], crew, visit) })
}

// shareOf returns the parts whose middles lie in the file's share of their bytes.
func (f *File) shareOf(values column.File, place int) (parts []Part) {
	all := values.Parts()
	_, hasRanges := values.(column.Ranger)
	var total, before, first int64
	for _, part := range all {
		total += part.Bytes
	}
	shareBytes := total/int64(max(f.Shares, 1)) + 1
	for i, part := range all {
		if (before+part.Bytes/2)/shareBytes == int64(f.Share) {
			ranges := int64(1)
			if hasRanges && f.Local && len(all) < cap(f.Slots) {
				ranges = max(min(int64(cap(f.Slots)), part.Bytes/leastRange), 1)
			}
			parts = appendRanges(parts, Part{File: place, First: first, Rows: part.Rows, index: i}, ranges)
		}
		before, first = before+part.Bytes, first+part.Rows
	}
	return parts
}

// leastRange is how many bytes make it worth cutting a part into ranges of rows.
const leastRange = 16 << 20

func appendRanges(parts []Part, whole Part, ranges int64) []Part {
	if ranges == 1 {
		return append(parts, whole)
	}
	size := whole.Rows/ranges + 1
	for skip := int64(0); skip < whole.Rows; skip += size {
		some := whole
		some.First, some.Rows, some.skip, some.isRange = whole.First+skip, min(size, whole.Rows-skip), skip, true
		parts = append(parts, some)
	}
	return parts
}

func (f *File) read(ctx context.Context, values column.File, part Part, crew column.Crew, visit Visitor) (err error) {
	defer input.QuarantineQuietly(&err)
	if part.isRange {
		values = values.(column.Ranger).Range(part.skip, part.Rows)
	}
	return values.Read(part.index, f.Picks, crew, func(batches column.Batches) error {
		return visit(part, func(take func(*column.Batch, int64)) error {
			return batches(func(batch *column.Batch) error {
				take(batch, part.First+batch.First)
				return context.Cause(ctx)
			})
		})
	})
}
