// Package dispatch sees each batch through to exactly one result, however often
// the queue delivers it or loses it.
package dispatch

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"lakesweep/internal/queue"
)

const (
	// A run keeps as many batches waiting as workers hold of it, and this many
	// more. So it slows down with the fleet, and another run never waits long.
	extraWaiting = 16
	// A worker in this process is never far away. A file that it opens soon after
	// the listing is still in the processor's cache.
	extraWaitingHere = 2
	mostPending      = 4096
)

// Batch is one message's worth of work.
type Batch interface {
	// Files counts the files in it.
	Files() int
	// Encode returns its message, and the partition key that picks its subject.
	Encode() (key string, message []byte, err error)
	// Accept takes its one result. It may return smaller batches to send in its place.
	Accept(result []byte) (replacements []Batch, err error)
}

// Gauge is a Batch that wants to hear how far its worker has got.
type Gauge interface{ Progressed(progress int64) }

// Sender is a run's end of a queue. *queue.Sender says what each method does.
type Sender interface {
	Send(ctx context.Context, batch int64, key string, message []byte) error
	Drained(ctx context.Context) (bool, error)
	WorkerVersions() []int
	Close()
}

// Transport connects a run to its workers.
type Transport func(ctx context.Context, runID string, listener queue.Listener) (Sender, error)

// Over returns the transport of a NATS queue.
func Over(q *queue.Queue) Transport {
	return func(ctx context.Context, runID string, listener queue.Listener) (Sender, error) {
		return q.Open(ctx, runID, listener)
	}
}

// Options set up a dispatcher. Only Limiter may be nil.
type Options struct {
	Transport Transport
	RunID     string
	// Remote means that the workers are other processes, which may be absent or of another release.
	Remote bool
	// Limiter bounds the files sent in a second.
	Limiter *rate.Limiter
	// Stall is how long the run may go without progress.
	Stall time.Duration
	// Listed counts the files listed so far. A listing that goes on is progress too.
	Listed func() int64
	Log    *slog.Logger
}

// Dispatcher is safe for concurrent use.
type Dispatcher struct {
	options Options
	sender  Sender
	// ctx ends with the run, and abort ends the run.
	ctx   context.Context
	abort context.CancelCauseFunc

	mu      sync.Mutex
	pending map[int64]*pendingBatch
	lastID  int64
	// waiting counts the pending batches that no worker has taken.
	waiting int
	// steps counts every sign of progress.
	steps int64
	// elsewhere is the progress of work that does without the queue. It may be nil.
	elsewhere func() int64
	// changed is closed, and replaced, whenever a wait may be over.
	changed chan struct{}
	closed  bool
}

// pendingBatch is a batch that has no result yet.
type pendingBatch struct {
	Batch
	id int64
	// queued means that NATS has it, and taken that a worker does.
	queued, taken bool
	progress      int64
}

// Open starts a run's dispatcher, which calls abort with whatever keeps the run from going on.
func Open(ctx context.Context, abort context.CancelCauseFunc, options Options) (*Dispatcher, error) {
	d := &Dispatcher{
		options: options,
		ctx:     ctx,
		abort:   abort,
		pending: map[int64]*pendingBatch{},
		changed: make(chan struct{}),
	}
	sender, err := options.Transport(ctx, options.RunID, d)
	if err != nil {
		return nil, err
	}
	d.sender = sender
	go d.watch()
	return d, nil
}

// Close returns once no more results can be accepted.
func (d *Dispatcher) Close() {
	d.mu.Lock()
	d.closed = true
	d.mu.Unlock()
	d.sender.Close()
}

// Send queues a batch. It blocks while the fleet is behind.
func (d *Dispatcher) Send(ctx context.Context, batch Batch) error {
	if limiter := d.options.Limiter; limiter != nil {
		delay := limiter.ReserveN(time.Now(), min(batch.Files(), limiter.Burst())).Delay()
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
	if err := d.lockWhen(ctx, d.hasRoom); err != nil {
		return err
	}
	added := d.add(batch)
	d.mu.Unlock()
	d.publish(added)
	return context.Cause(d.ctx)
}

// Wait returns once every batch has its result.
func (d *Dispatcher) Wait(ctx context.Context) error {
	if err := d.lockWhen(ctx, func() bool { return len(d.pending) == 0 }); err != nil {
		return err
	}
	d.mu.Unlock()
	return nil
}

func (d *Dispatcher) hasRoom() bool {
	taken, extra := len(d.pending)-d.waiting, extraWaitingHere
	if d.options.Remote {
		extra = extraWaiting
	}
	return d.waiting < taken+extra && len(d.pending) < mostPending
}

// lockWhen waits for a condition, and returns with the lock held unless the context ends first.
func (d *Dispatcher) lockWhen(ctx context.Context, holds func() bool) error {
	for ctx.Err() == nil {
		d.mu.Lock()
		if holds() {
			return nil
		}
		changed := d.changed
		d.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

func (d *Dispatcher) announceProgress() {
	d.steps++
	close(d.changed)
	d.changed = make(chan struct{})
}

func (d *Dispatcher) add(batch Batch) *pendingBatch {
	d.lastID++
	d.waiting++
	added := &pendingBatch{Batch: batch, id: d.lastID}
	d.pending[added.id] = added
	return added
}

func (d *Dispatcher) publish(batch *pendingBatch) {
	key, message, err := batch.Encode()
	if err == nil {
		err = d.sender.Send(d.ctx, batch.id, key, message)
	}
	if err != nil {
		d.abort(err)
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	batch.queued = true
}

// Working implements queue.Listener.
func (d *Dispatcher) Working(id, progress int64) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	batch := d.pending[id]
	if batch == nil || d.closed {
		return false
	}
	if !batch.taken {
		batch.taken = true
		d.waiting--
		d.announceProgress()
	} else if progress != batch.progress {
		d.steps++
	}
	batch.progress = progress
	if gauge, is := batch.Batch.(Gauge); is {
		gauge.Progressed(progress)
	}
	return true
}

// Finished implements queue.Listener.
func (d *Dispatcher) Finished(id int64, result []byte) {
	d.mu.Lock()
	defer d.mu.Unlock()
	batch := d.pending[id]
	if batch == nil || d.closed {
		return
	}
	replacements, err := batch.Accept(result)
	if err != nil {
		d.closed = true
		d.abort(err)
		return
	}
	for _, replacement := range replacements {
		go d.publish(d.add(replacement))
	}
	delete(d.pending, id)
	if !batch.taken {
		d.waiting--
	}
	d.announceProgress()
}
