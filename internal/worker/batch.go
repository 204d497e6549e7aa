package worker

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"go.opentelemetry.io/otel/attribute"

	"lakesweep/internal/format/livefile"
	"lakesweep/internal/profile"
	"lakesweep/internal/protocol"
	"lakesweep/internal/shape"
	"lakesweep/internal/store"
	"lakesweep/internal/telemetry/signal"
)

// activeBatch is a batch in progress: its files, and what is known of each so far.
type activeBatch struct {
	*protocol.Batch
	processor *Processor
	readers   *profileReaders
	// folders has one item for each of the batch's pieces.
	folders []folder
	files   []file
	// filesStarted is told how many more files have stopped waiting for a reader.
	filesStarted func(count int)

	results   resultAccount
	meter     store.Meter
	filesRead atomic.Int64
	cacheHits int64
	// outgrown means that its answer was to ask for smaller batches.
	outgrown bool
	// filesToCount is how many files those should have, if counting their rows was too much for one.
	filesToCount int
	// superseded holds the files as they were before they were counted, for the cache.
	superseded []file
	// steps counts the work on rows that reads nothing.
	steps atomic.Int64
}

// folder is one piece of a batch, unpacked. Its files are activeBatch.files[first:end].
type folder struct {
	location   protocol.Location
	request    profile.Request
	opened     store.Folder
	first, end int
}

func (f *folder) isLocal() bool { return f.location.Scheme == store.Local }

type file struct {
	*profile.DataFile
	protocol.Observation
	folder *folder
	// live is nil unless a table's log names the file.
	live *livefile.File
	// missedKey is the file's key in the cache, if it was looked up and not found.
	missedKey string
}

// observed reports whether the file has a profile, or a reason why it cannot have one.
func (f *file) observed() bool { return f.Shape != nil || f.Unreadable != nil }

func (p *Processor) unpack(data []byte) (*activeBatch, error) {
	batch, err := protocol.Decode(data)
	if err != nil {
		return nil, err
	}
	b := &activeBatch{
		Batch:        batch,
		processor:    p,
		readers:      p.currentReaders(),
		folders:      make([]folder, len(batch.Pieces)),
		filesStarted: func(int) {},
	}
	listed := make([][]profile.DataFile, len(batch.Pieces))
	total := 0
	for i, piece := range batch.Pieces {
		listing, err := piece.Folder.Unpack()
		if err != nil {
			return nil, fmt.Errorf("reading a batch: %w", err)
		}
		b.folders[i] = folder{
			location: listing.At,
			request:  batch.RequestFor(piece.Source, listing.Format),
			first:    total,
			end:      total + len(listing.Files),
		}
		listed[i] = listing.Files
		total += len(listing.Files)
	}
	b.results = resultAccount{
		memory: p.results,
		files:  total,
		share:  p.results.share * int64(loadOf(batch.ReadsData())),
		shapes: map[*shape.Shape]bool{},
	}
	b.files = make([]file, 0, total)
	for i := range listed {
		for k := range listed[i] {
			b.files = append(b.files, file{DataFile: &listed[i][k], folder: &b.folders[i]})
		}
	}
	return b, b.unpackLogged()
}

func (b *activeBatch) filesOf(f *folder) []file { return b.files[f.first:f.end] }

// progress grows as long as the batch is getting somewhere, even within one large file.
// For rows it is about the bytes that have been read.
func (b *activeBatch) progress() int64 {
	if b.Rows != nil {
		return b.meter.Bytes.Load() + b.steps.Load()
	}
	return b.filesRead.Load() + b.meter.Reads.Load()
}

// traced runs work in the batch's span, and adds the batch's files to the metrics if it succeeds.
func (b *activeBatch) traced(ctx context.Context, work func(context.Context) error, attrs ...attribute.KeyValue) error {
	signals := b.processor.options.Signals
	attrs = append(attrs, attribute.Int("lakesweep.files", len(b.files)))
	ctx, end := signals.Span(signals.Extract(ctx, b.Trace), "batch", attrs...)
	err := work(ctx)
	// Later rounds look at files that have been counted already, and a divided batch's files come again.
	if err == nil && b.Task != protocol.AskDuckDB && b.Rows == nil && !b.outgrown {
		signals.Batch(ctx, b.counts())
	}
	end(err)
	return err
}

// run fails only if the context ended. Any other failure is a refusal, which the coordinator reports.
func (b *activeBatch) run(ctx context.Context) (*protocol.Result, error) {
	result, err := b.observeAndCompare(ctx)
	b.outgrown = errors.Is(err, errOutgrown)
	switch {
	case b.outgrown:
		fits := b.filesToCount
		if fits == 0 {
			fits = b.results.filesThatFit()
		}
		return &protocol.Result{Fits: fits, Reads: b.meter.Reads.Load(), Bytes: b.meter.Bytes.Load()}, nil
	case err != nil && ctx.Err() == nil:
		return refusal(err), nil
	}
	return result, err
}

func (b *activeBatch) observeAndCompare(ctx context.Context) (result *protocol.Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the worker failed: %v", cause)
		}
	}()
	// This comes before the cache, which must not answer for a file that the worker may not read.
	allowed := &allowance{&b.processor.options, map[store.Location]func(string) bool{}}
	for i := range b.folders {
		if err := b.openFolder(ctx, &b.folders[i], allowed); err != nil {
			return nil, err
		}
	}
	if b.Rows != nil {
		return b.readRows(ctx)
	}
	hasCache := b.readers.cache != nil
	useCache := hasCache && b.Task != protocol.AskDuckDB
	if err := b.observe(ctx, useCache); err != nil {
		return nil, err
	}
	result = &protocol.Result{
		Cached:      b.cacheHits,
		Reads:       b.meter.Reads.Load(),
		Bytes:       b.meter.Bytes.Load(),
		HasCache:    hasCache,
		MayCompress: b.MayCompress,
	}
	if useCache {
		result.Uncached = b.saveToCache(ctx)
		result.CacheFault = b.readers.cache.Fault()
	}
	result.Pieces, result.FileKinds = b.packObservations()
	result.Logs, err = b.comparePairs(result.FileKinds)
	// The result has its own copy.
	for i := range b.files {
		b.files[i].Values = nil
	}
	return result, err
}

// openFolder quarantines the files that --allow does not cover, or all of them if the folder cannot be opened.
// Its error is the machine's.
func (b *activeBatch) openFolder(ctx context.Context, f *folder, allowed *allowance) error {
	options := &b.processor.options
	location := store.Location(f.location)
	files := b.filesOf(f)
	anyAllowed := false
	for i := range files {
		why := allowed.refusal(&files[i])
		if why == "" {
			anyAllowed = true
			continue
		}
		files[i].Unreadable = &profile.Unreadable{Reason: profile.Denied, Message: why}
	}
	if !anyAllowed {
		return nil
	}
	opened, err := options.Stores.Folder(ctx, location, &b.meter)
	if shortage := store.Shortage(err); shortage != nil {
		return shortage
	}
	if err != nil {
		for i := range files {
			files[i].Unreadable = &profile.Unreadable{Reason: profile.Unreachable, Message: err.Error()}
		}
	}
	f.opened = opened
	return nil
}

// packObservations returns each folder's observations, and the kinds of file that they refer to.
func (b *activeBatch) packObservations() ([]protocol.Observations, []profile.FileKind) {
	kinds := protocol.NewFileKinds(len(b.results.shapes))
	buffer := make(protocol.Observations, 0, 16*int64(len(b.files))+b.results.contentBytes)
	pieces := make([]protocol.Observations, len(b.folders))
	for i := range b.folders {
		start := len(buffer)
		files := b.filesOf(&b.folders[i])
		for k := range files {
			observation := files[k].Observation
			if b.Task == protocol.Warm {
				// Nothing is judged when the cache is warmed, so the contents need not travel.
				observation.Notes, observation.Values = nil, nil
			}
			buffer.Append(&observation, kinds)
		}
		pieces[i] = buffer[start:]
	}
	return pieces, kinds.List
}

func (b *activeBatch) counts() signal.BatchCounts {
	counts := signal.BatchCounts{CacheHits: b.cacheHits, Quarantined: map[profile.Reason]int64{}}
	for i := range b.files {
		f := &b.files[i]
		if f.Unreadable != nil {
			counts.Quarantined[f.Unreadable.Reason]++
		} else if f.Shape != nil {
			counts.Verified++
			counts.Tiers.Add(f.Tier, 1)
		}
	}
	return counts
}
