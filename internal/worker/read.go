package worker

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"lakesweep/internal/profile"
	"lakesweep/internal/protocol"
	"lakesweep/internal/shape"
	"lakesweep/internal/store"
)

// A local read that takes longer than slowRead was waiting, as on a network file
// system. A quicker one kept a core busy, and more readers would only compete for it.
const slowRead = 20 * time.Millisecond

// readAll reads the files that have no observation yet.
func (b *activeBatch) readAll(ctx context.Context) error {
	pool := readPool{batch: b, unread: make([]*file, 0, len(b.files))}
	maxReaders := b.processor.options.Reads
	readers := runtime.GOMAXPROCS(0)
	for i := range b.files {
		f := &b.files[i]
		if f.observed() {
			continue
		}
		pool.unread = append(pool.unread, f)
		if !f.folder.isLocal() {
			readers = maxReaders
		}
	}
	b.filesStarted(len(b.files) - len(pool.unread))

	folders := make([]*store.Folder, len(b.folders))
	for i := range b.folders {
		folders[i] = &b.folders[i].opened
	}
	release := store.HoldOpen(folders)
	defer release()

	pool.mayGrow = readers < maxReaders && !b.Request.ReadsData()
	pool.group, ctx = errgroup.WithContext(ctx)
	pool.group.SetLimit(maxReaders)
	if pool.mayGrow && b.processor.diskTurns != nil {
		pool.turns, readers = b.processor.diskTurns, 1
	}
	for range min(readers, len(pool.unread)) {
		pool.group.TryGo(func() error { return pool.readInTurn(ctx) })
	}
	return pool.group.Wait()
}

// readPool is the goroutines that share out one batch's unread files.
type readPool struct {
	batch  *activeBatch
	group  *errgroup.Group
	unread []*file
	taken  atomic.Int64
	// mayGrow lets a slow read add a reader.
	mayGrow bool
	// turns is nil unless the readers wait for a core.
	turns chan struct{}
}

// addReader does nothing if the pool is at its limit.
func (p *readPool) addReader(ctx context.Context) {
	p.group.TryGo(func() error { return p.readUntilDone(ctx) })
}

// readInTurn is readUntilDone for a batch's first readers. That of a disk waits for a core, since
// batches that were taken ahead would only push one another's footers out of its cache.
func (p *readPool) readInTurn(ctx context.Context) error {
	if p.turns != nil {
		select {
		case p.turns <- struct{}{}:
			defer func() { <-p.turns }()
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return p.readUntilDone(ctx)
}

// useIdleCore adds a reader if no other batch wants a core. Cores that share a batch contend for its counts.
func (p *readPool) useIdleCore(ctx context.Context) {
	select {
	case p.turns <- struct{}{}:
	default:
		return
	}
	started := p.group.TryGo(func() error {
		defer func() { <-p.turns }()
		return p.readUntilDone(ctx)
	})
	if !started {
		<-p.turns
	}
}

// growStack gives a new goroutine at once the stack that a request needs. Growing it
// by steps, deep in an SDK, takes a tenth of the processor time of a bucket's sweep.
//
//go:noinline
func growStack(at int) byte {
	var frame [12 << 10]byte
	return frame[at]
}

func (p *readPool) readUntilDone(ctx context.Context) error {
	processor := p.batch.processor
	// A reader keeps its slot while the batch has files, so that batches finish in turn.
	select {
	case processor.readSlots <- struct{}{}:
		defer func() { <-processor.readSlots }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	growStack(0)
	start, room := time.Now(), &openFile{}
	for ctx.Err() == nil {
		next := int(p.taken.Add(1)) - 1
		if next >= len(p.unread) {
			return nil
		}
		if next+1 < len(p.unread) {
			p.useIdleCore(ctx)
		}
		f := p.unread[next]
		p.batch.filesStarted(1)
		if err := p.batch.readFile(ctx, f, room); err != nil {
			return err
		}
		// Whatever reads more than a footer may have goroutines that still look at the file.
		if f.Shape == nil || f.Shape.Format != shape.Parquet || f.Tier != profile.Native || p.batch.ReadsData() {
			room = &openFile{}
		}
		p.batch.filesRead.Add(1)
		took := time.Since(start)
		start = start.Add(took)
		processor.options.Signals.FooterRead(ctx, took)
		// A file that has values was slow because it was parsed.
		if p.mayGrow && took > slowRead && f.Values == nil {
			p.addReader(ctx)
		}
	}
	return context.Cause(ctx)
}

// readFile gives a file its observation, which may be that it is unreadable. An error is no fault of the file.
func (b *activeBatch) readFile(ctx context.Context, f *file, room *openFile) error {
	content := b.openIn(ctx, f, room)
	defer content.Close()
	reader := b.readerOf(f)
	var found profile.Profile
	var err error
	switch {
	case b.Task == protocol.AskDuckDB:
		found, err = reader.AskDuckDB(content)
	case f.live != nil:
		found, err = f.live.Read(content, f.folder.request, reader.Read)
	default:
		found, err = reader.Read(content, f.folder.request)
	}
	if err == nil {
		observation, err := protocol.Observe(found)
		if err != nil {
			return err
		}
		return b.keep(f, observation)
	}
	if shortage := store.Shortage(err); shortage != nil {
		return shortage
	}
	if unreadable, ok := errors.AsType[*profile.Unreadable](err); ok && ctx.Err() == nil {
		f.Unreadable = unreadable
		return nil
	}
	return err
}
