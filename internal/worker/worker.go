// Package worker does the reading for a sweep. A Processor turns one batch into
// its result: it looks in the cache, reads the other files and compares pairs.
// A Worker feeds a Processor from the queue. Neither keeps anything that the
// next batch needs.
package worker

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/attribute"

	"lakesweep/internal/protocol"
	"lakesweep/internal/queue"
)

// Worker takes batches off the queue and sends back their results.
type Worker struct {
	Queue *queue.Queue
	Options

	// IdleExit, if set, is how long to go without a batch before stopping.
	IdleExit time.Duration
	// Grace is how long unfinished batches get once the worker is told to stop.
	Grace time.Duration
	Log   *slog.Logger
	// Alone means that no other worker takes from the queue, so this one may take batches well ahead of their turn.
	Alone bool

	processor   *Processor
	backlog     *backlog
	ready       atomic.Bool
	cacheFaulty atomic.Bool
}

// Ready reports whether the worker is taking batches.
func (w *Worker) Ready() bool { return w.ready.Load() && w.Queue.Connected() }

// Run serves until the context ends or the worker has been idle too long. It
// then finishes its batches, or hands them back to the queue.
func (w *Worker) Run(ctx context.Context) error {
	receiver, err := w.Queue.Receive()
	if err != nil {
		return err
	}
	defer receiver.Close()
	w.processor = NewProcessor(w.Options)
	w.backlog = newBacklog(w.processor.options.Reads)
	if w.Alone {
		w.backlog.enoughWaiting += filesAheadAlone
		w.processor.diskTurns = make(chan struct{}, runtime.GOMAXPROCS(0))
	}

	// Batches outlive ctx by the grace period.
	batchCtx, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	var running sync.WaitGroup
	reachedNATS := w.receive(ctx, receiver, func(d *queue.Delivery) { running.Go(w.admit(batchCtx, d)) })
	if !finishesWithin(&running, w.Grace) {
		abandon()
		// This wait is bounded too, since a read from a hung mount cannot be cancelled.
		finishesWithin(&running, time.Second)
	}
	if !reachedNATS && ctx.Err() == nil {
		return errors.New("NATS was out of reach for all of --idle-exit")
	}
	return nil
}

// receive starts a batch whenever there is room for one, until it is time to
// stop. It reports whether NATS ever answered.
func (w *Worker) receive(ctx context.Context, receiver *queue.Receiver, start func(*queue.Delivery)) (reached bool) {
	defer w.ready.Store(false)
	problem := ""
	for w.backlog.awaitRoom(ctx) && !w.idleTooLong() {
		w.ready.Store(problem == "")
		delivery, err := receiver.Next(ctx)
		if err == nil {
			problem = ""
			reached = true
		} else if ctx.Err() == nil && err.Error() != problem {
			problem = err.Error()
			w.Log.Warn("waiting for NATS", "cause", problem)
		}
		if delivery != nil {
			start(delivery)
		}
	}
	return reached
}

func (w *Worker) idleTooLong() bool { return w.IdleExit != 0 && w.backlog.idleFor() >= w.IdleExit }

func finishesWithin(group *sync.WaitGroup, limit time.Duration) bool {
	done := make(chan struct{})
	go func() {
		group.Wait()
		close(done)
	}()
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}

// admit adds a delivery to the backlog before the next one is pulled, and returns the work that remains.
func (w *Worker) admit(ctx context.Context, d *queue.Delivery) func() {
	batch, err := w.processor.unpack(d.Data)
	if err != nil {
		return func() { w.giveUp(ctx, d, refusal(err)) }
	}
	if d.Failures >= attemptsAllowed(batch) {
		return func() { w.giveUp(ctx, d, &protocol.Result{Crashed: true}) }
	}
	// A batch that may have crashed a worker runs alone, so that another crash takes no other batch with it.
	alone := batch.Suspect || d.Failures > 0
	entry := w.backlog.add(len(batch.files), batch.ReadsData(), alone)
	batch.filesStarted = entry.filesStarted
	return func() {
		defer entry.remove()
		defer batch.results.close()
		w.serve(ctx, d, batch, entry)
	}
}

// attemptsAllowed says how many workers may die holding a batch before it is
// reported as crashed. The coordinator then halves it, or quarantines a lone file.
func attemptsAllowed(batch *activeBatch) int {
	switch {
	case len(batch.files) == 1:
		return 3
	case batch.Suspect:
		return 1
	}
	return 2
}

// giveUp answers a batch without reading any of it.
func (w *Worker) giveUp(ctx context.Context, d *queue.Delivery, result *protocol.Result) {
	noProgress := func() int64 { return 0 }
	err := d.Do(ctx, noProgress, func(context.Context) ([]byte, error) { return result.Encode() })
	w.Log.Warn("gave up a batch",
		"run", d.Run, "batch", d.Batch, "crashed", result.Crashed, "refusal", result.Refusal, "error", err)
}

func (w *Worker) serve(ctx context.Context, d *queue.Delivery, batch *activeBatch, entry *backlogEntry) {
	deliver := func(ctx context.Context) error {
		return d.Do(ctx, batch.progress, func(ctx context.Context) ([]byte, error) {
			if !entry.awaitTurn(ctx) {
				return nil, context.Cause(ctx)
			}
			result, err := batch.run(ctx)
			if err != nil {
				return nil, err
			}
			w.warnOncePerOutage(result.CacheFault)
			return result.Encode()
		})
	}
	err := batch.traced(ctx, deliver, attribute.String("lakesweep.run_id", d.Run))
	if err != nil && !errors.Is(err, queue.ErrUnwanted) {
		w.Log.Info("handed a batch back", "run", d.Run, "batch", d.Batch, "cause", err.Error())
	}
}

func (w *Worker) warnOncePerOutage(cacheFault string) {
	faulty := cacheFault != ""
	wasFaulty := w.cacheFaulty.Swap(faulty)
	if faulty && !wasFaulty {
		w.Log.Warn(cacheFault)
	}
}
