package worker

import (
	"context"
	"runtime"
	"sync"
	"time"
)

// maxLoad is how much work a worker may hold. A batch that reads only footers counts as 1.
const maxLoad = 32

// filesAheadAlone is how many more files may wait in a worker that has the queue to itself. A disk
// reads about as many in the time that a batch takes to arrive.
const filesAheadAlone = 1000

// backlog counts the work that a worker has taken and not finished. The worker
// takes another batch only when it could start on it soon, so that work stays in
// the queue for whichever worker is free.
type backlog struct {
	// enoughWaiting is how many waiting files keep the readers busy while the next batch is pulled.
	enoughWaiting int

	mu           sync.Mutex
	load         int
	waitingFiles int
	lastFinished time.Time
	// changed is closed, and replaced, whenever there may be more room.
	changed chan struct{}
}

func newBacklog(reads int) *backlog {
	return &backlog{enoughWaiting: reads/2 + 1, lastFinished: time.Now(), changed: make(chan struct{})}
}

// await blocks until the condition holds. It reports false if the context ended first.
func (b *backlog) await(ctx context.Context, condition func() bool) bool {
	for ctx.Err() == nil {
		b.mu.Lock()
		holds := condition()
		changed := b.changed
		b.mu.Unlock()
		if holds {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	return false
}

// wakeWaiters needs the lock to be held.
func (b *backlog) wakeWaiters() {
	close(b.changed)
	b.changed = make(chan struct{})
}

func (b *backlog) awaitRoom(ctx context.Context) bool {
	return b.await(ctx, func() bool { return b.load < maxLoad && b.waitingFiles < b.enoughWaiting })
}

func (b *backlog) idleFor() time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.load > 0 {
		return 0
	}
	return time.Since(b.lastFinished)
}

// backlogEntry is one batch's share of the backlog.
type backlogEntry struct {
	backlog      *backlog
	load         int
	waitingFiles int
	alone        bool
}

// loadOf returns what a batch counts as. Reading data keeps a core busy, so two such batches a core are enough.
func loadOf(readsData bool) int {
	if readsData {
		return max(maxLoad/(2*runtime.GOMAXPROCS(0)), 1)
	}
	return 1
}

// add counts a batch. One that must run alone fills the backlog, so that no other is taken.
func (b *backlog) add(files int, readsData, alone bool) *backlogEntry {
	entry := &backlogEntry{backlog: b, load: loadOf(readsData), waitingFiles: files, alone: alone}
	if alone {
		entry.load = maxLoad
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.load += entry.load
	b.waitingFiles += files
	return entry
}

// awaitTurn holds back a batch that must run alone until the others have finished.
func (e *backlogEntry) awaitTurn(ctx context.Context) bool {
	return e.backlog.await(ctx, func() bool { return !e.alone || e.backlog.load == e.load })
}

// filesStarted records that some of the batch's files are no longer waiting.
func (e *backlogEntry) filesStarted(count int) {
	b := e.backlog
	b.mu.Lock()
	defer b.mu.Unlock()
	hadEnough := b.waitingFiles >= b.enoughWaiting
	e.waitingFiles -= count
	b.waitingFiles -= count
	if hadEnough && b.waitingFiles < b.enoughWaiting {
		b.wakeWaiters()
	}
}

func (e *backlogEntry) remove() {
	b := e.backlog
	b.mu.Lock()
	defer b.mu.Unlock()
	b.load -= e.load
	b.waitingFiles -= e.waitingFiles
	b.lastFinished = time.Now()
	b.wakeWaiters()
}
