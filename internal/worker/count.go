package worker

import (
	"context"
	"slices"

	"lakesweep/internal/profile"
	"lakesweep/internal/protocol"
	"lakesweep/internal/shape"
	"lakesweep/internal/wire"
)

// mostCountedBytes is how much one batch should read to count rows, so that such work spreads over a fleet.
const mostCountedBytes = 512 << 20

// observe gives each file its observation. Counting is a second pass, over the files that the first left
// without a count. So a file that needs no counting has one entry in the cache, for a cutover and any other sweep.
func (b *activeBatch) observe(ctx context.Context, useCache bool) error {
	for _, counting := range []bool{false, true} {
		if counting && (!b.Request.Count || b.Task == protocol.AskDuckDB || !b.forgetUncounted()) {
			break
		}
		for i := range b.folders {
			b.folders[i].request.Count = counting
		}
		if useCache {
			if err := b.loadFromCache(ctx); err != nil {
				return err
			}
		}
		if counting && b.hasTooMuchToCount() {
			return errOutgrown
		}
		if err := b.readAll(ctx); err != nil {
			return err
		}
	}
	return nil
}

// forgetUncounted takes away each profile that lacks a count which reading would give. It reports whether any did.
func (b *activeBatch) forgetUncounted() (found bool) {
	for i := range b.files {
		f := &b.files[i]
		if f.Shape == nil || f.Rows != profile.UnknownRows && !f.mayHaveLeftOutRow() || !f.canBeCounted() {
			continue
		}
		if f.missedKey != "" {
			b.superseded = append(b.superseded, *f)
		} else if b.readers.cache != nil && f.Version != "" {
			b.cacheHits--
		}
		f.Observation, f.missedKey, found = protocol.Observation{}, "", true
	}
	if found {
		// They wait for a reader once more.
		b.filesStarted(-len(b.files))
	}
	return found
}

// mayHaveLeftOutRow reports whether a CSV file's row was taken for a total or for units, which counting may
// take for data. A title counts too, since a total's flaw is not recorded beside it.
func (f *file) mayHaveLeftOutRow() bool {
	var contents profile.Contents
	if f.Shape.Format != shape.CSV || len(f.Notes) == 0 || wire.Unmarshal(f.Notes, &contents) != nil {
		return false
	}
	return slices.ContainsFunc(contents.Flaws, func(flaw profile.Flaw) bool {
		cause := flaw.Cause
		return cause == profile.CSVFooter || cause == profile.CSVSecondHeader || cause == profile.CSVTitle
	})
}

// canBeCounted reports whether reading the file would give a count that its footer, or a sample, cannot.
func (f *file) canBeCounted() bool {
	return f.Shape.Format.Text() || f.Shape.Format == shape.Avro || f.live != nil && len(f.live.ByValue) > 0
}

// hasTooMuchToCount reports whether the batch should be divided, and notes into batches of how many files.
func (b *activeBatch) hasTooMuchToCount() bool {
	var size int64
	for i := range b.files {
		if f := &b.files[i]; !f.observed() {
			size += f.Size
		}
	}
	if !b.Divisible || len(b.files) == 1 || size <= 2*mostCountedBytes {
		return false
	}
	b.filesToCount = int(max(int64(len(b.files))*mostCountedBytes/size, 1))
	return true
}
