package worker

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"

	"lakesweep/internal/cache"
	"lakesweep/internal/column"
	"lakesweep/internal/digest"
	"lakesweep/internal/profile"
	"lakesweep/internal/protocol"
	"lakesweep/internal/wire"
	"lakesweep/internal/worker/rowdiff"
	"lakesweep/internal/worker/rowscan"
)

// rowBatch is a batch of --check rows, whose files' footers have been read before.
type rowBatch struct {
	*activeBatch
	// picks has those of each recipe, and scans an item for each file.
	picks [][]column.Pick
	scans []rowscan.File
}

// readRows digests the batch's files, or searches them.
func (b *activeBatch) readRows(ctx context.Context) (result *protocol.Result, err error) {
	b.filesStarted(len(b.files))
	r := &rowBatch{activeBatch: b}
	if err := r.unpack(); err != nil {
		return nil, err
	}
	result = &protocol.Result{HasCache: b.readers.cache != nil}
	if b.Rows.Search != nil {
		result.Difference, err = r.search(ctx)
	} else {
		err = r.digest(ctx, result)
	}
	result.Reads, result.Bytes = b.meter.Reads.Load(), b.meter.Bytes.Load()
	return result, err
}

func (r *rowBatch) unpack() error {
	if r.Rows.Hashes != digest.Version {
		return errors.New("it hashes rows otherwise than the coordinator: run one release on all")
	}
	if len(r.Rows.Files) != len(r.files) {
		return wire.ErrDamaged
	}
	for _, recipe := range r.Rows.Recipes {
		picks, err := recipe.Picks()
		if err != nil {
			return fmt.Errorf("reading a batch: %w", err)
		}
		r.picks = append(r.picks, picks)
	}
	for i, asked := range r.Rows.Files {
		f := &r.files[i]
		scan := rowscan.File{Picks: r.picks[asked.Recipes[0]], Share: asked.Share, Shares: asked.Shares}
		scan.Slots, scan.Cores, scan.Err = r.processor.readSlots, r.processor.coreSlots, f.Unreadable
		if f.folder.isLocal() {
			scan.Slots, scan.Local = r.processor.coreSlots, true
		}
		if f.Unreadable == nil {
			scan.Open = func(ctx context.Context) (column.File, func(), error) { return r.openValues(ctx, f) }
		}
		r.scans = append(r.scans, scan)
	}
	return nil
}

// openValues returns a file's values as its table sees them.
func (b *activeBatch) openValues(ctx context.Context, f *file) (values column.File, closeFile func(), err error) {
	content := b.open(ctx, f)
	defer func() {
		if closeFile == nil {
			content.Close()
		}
	}()
	if f.live != nil {
		values, err = f.live.OpenValues(content, f.folder.request)
	} else {
		values, err = b.readerOf(f).Values(content, f.folder.request)
	}
	if err != nil {
		return nil, nil, err
	}
	return values, content.Close, nil
}

func (r *rowBatch) digest(ctx context.Context, result *protocol.Result) error {
	digests := make([]protocol.FileDigest, len(r.files))
	keys := r.cacheKeys()
	for i, cached := range r.readers.cache.LookupDigests(ctx, keys) {
		if cached != nil {
			digests[i], r.scans[i].Open = protocol.FileDigest{Digests: cached, Cached: true}, nil
		} else {
			digests[i].Digests = make([]digest.Digest, len(r.Rows.Files[i].Recipes))
		}
	}
	var mu sync.Mutex
	err := rowscan.Scan(ctx, r.scans, func(part rowscan.Part, read func(func(*column.Batch, int64)) error) error {
		sums, err := r.digestPart(part, read)
		mu.Lock()
		defer mu.Unlock()
		for i, sum := range sums {
			digests[part.File].Digests[i].Merge(sum, digest.One)
		}
		return err
	})
	if err != nil {
		return err
	}
	fresh := make([][]digest.Digest, len(digests))
	for i := range digests {
		if unreadable := r.scans[i].Err; unreadable != nil {
			digests[i] = protocol.FileDigest{Unreadable: unreadable}
		} else if !digests[i].Cached {
			fresh[i] = digests[i].Digests
		}
	}
	result.Digests = digests
	if result.HasCache {
		result.Uncached = r.readers.cache.StoreDigests(ctx, keys, fresh)
		result.CacheFault = r.readers.cache.Fault()
	}
	return nil
}

func (r *rowBatch) digestPart(part rowscan.Part, read func(func(*column.Batch, int64)) error) ([]digest.Digest, error) {
	var hashers []*digest.Hasher
	for _, recipe := range r.Rows.Files[part.File].Recipes {
		hasher := digest.NewHasher(r.picks[recipe])
		defer hasher.Close()
		hashers = append(hashers, hasher)
	}
	sums := make([]digest.Digest, len(hashers))
	err := read(func(batch *column.Batch, _ int64) {
		for i, hasher := range hashers {
			sums[i].Add(hasher.Rows(batch))
		}
		r.steps.Add(1)
	})
	return sums, err
}

// cacheKeys returns, for each file that may be cached, a key for each of its recipes.
func (r *rowBatch) cacheKeys() [][]string {
	keys := make([][]string, len(r.files))
	for i, asked := range r.Rows.Files {
		f := &r.files[i]
		if r.readers.cache == nil || f.Version == "" || f.Unreadable != nil {
			continue
		}
		// Of the request, only how text is split into cells bears on a file's rows.
		whole := &f.folder.request
		request := profile.Request{Format: whole.Format, CSV: whole.CSV, Count: whole.Count}.Digest()
		for _, recipe := range asked.Recipes {
			what := fmt.Append(request[:], r.Rows.Recipes[recipe].Key, asked.Share, asked.Shares)
			keys[i] = append(keys[i], cache.Key(sha256.Sum256(what), f.folder.cacheLocation(), *f.DataFile))
		}
	}
	return keys
}

// search reports whatever stops it as the search's own failure, since the rows are known to differ.
func (r *rowBatch) search(ctx context.Context) (*protocol.Difference, error) {
	files := make([]rowdiff.File, len(r.files))
	for i, piece := range r.Pieces {
		partition := profile.Partition{Path: piece.Path}
		for k := r.folders[i].first; k < r.folders[i].end; k++ {
			files[k] = rowdiff.File{Source: piece.Source, Path: partition.PathOf(r.files[k].Name)}
			files[k].Constants = r.Rows.Files[k].Constants
		}
	}
	memory := min(rowdiff.Need(r.Rows.Search), r.processor.searchLimit)
	if err := r.processor.searchMemory.Acquire(ctx, memory); err != nil {
		return nil, context.Cause(ctx)
	}
	defer r.processor.searchMemory.Release(memory)
	found, err := rowdiff.Find(ctx, r.Rows.Search, r.scans, files, memory, func() { r.steps.Add(1) })
	if err != nil && ctx.Err() == nil {
		return &protocol.Difference{Failure: err.Error()}, nil
	}
	return found, err
}
