package worker

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"

	"lakesweep/internal/cache"
	"lakesweep/internal/format/input"
	"lakesweep/internal/protocol"
	"lakesweep/internal/store"
	"lakesweep/internal/telemetry/signal"
)

// Defaults of a worker's limits.
const (
	DefaultReads  = 256
	DefaultMemory = 512 << 20
)

// Options says what a Processor may read, and with what resources.
type Options struct {
	Stores *store.Stores
	// Allowed is what may be read. Trusting allows everything, and is for a
	// worker whose batches can come only from its own process.
	Allowed  store.Allowed
	Trusting bool
	// Cache may be nil.
	Cache *cache.Cache
	// Reads is how many files may be read at once, over all batches. Zero means DefaultReads.
	Reads int
	// Memory is how many bytes those reads, and the results that are not sent yet, may hold. Zero means DefaultMemory.
	Memory int64
	// Signals may be nil.
	Signals *signal.Instruments
}

// Processor turns batches into results, and needs no queue. It is safe for concurrent use.
type Processor struct {
	options Options
	// readSlots holds one token for each read in progress.
	readSlots chan struct{}
	// diskTurns holds one for each core that reads local footers. It is nil unless batches are taken well ahead.
	diskTurns chan struct{}
	// coreSlots does the same for the rows of local files, whose reading keeps a core busy,
	// and for the goroutines that help with a large file of any store.
	coreSlots chan struct{}
	memory    *input.Memory
	results   resultMemory
	// Searches for differing rows share searchLimit bytes. Footers and results have little use for theirs by then.
	searchMemory *semaphore.Weighted
	searchLimit  int64

	mu      sync.Mutex
	readers *profileReaders
}

// NewProcessor returns a Processor, which needs no closing.
func NewProcessor(options Options) *Processor {
	options.Reads = cmp.Or(options.Reads, DefaultReads)
	options.Memory = cmp.Or(options.Memory, DefaultMemory)
	forResults := options.Memory / 3
	return &Processor{
		options:      options,
		readSlots:    make(chan struct{}, options.Reads),
		coreSlots:    make(chan struct{}, min(runtime.GOMAXPROCS(0), options.Reads)),
		searchMemory: semaphore.NewWeighted(options.Memory / 4),
		searchLimit:  options.Memory / 4,
		memory:       input.NewMemory(options.Memory - forResults),
		results:      newResultMemory(forResults),
	}
}

// Process takes an encoded protocol.Batch and returns its encoded protocol.Result.
// A batch that cannot be done gets a result with a Refusal, as it would from a
// Worker. An error means that there is no result, because the context ended.
func (p *Processor) Process(ctx context.Context, batch []byte) (result []byte, err error) {
	return p.ProcessWatched(ctx, batch, func(func() int64) {})
}

// ProcessWatched is Process, and first gives watch a function whose result grows while the work goes on.
func (p *Processor) ProcessWatched(ctx context.Context, batch []byte, watch func(func() int64)) ([]byte, error) {
	active, err := p.unpack(batch)
	if err != nil {
		return refusal(err).Encode()
	}
	defer active.results.close()
	watch(active.progress)
	var result []byte
	err = active.traced(ctx, func(ctx context.Context) error {
		answer, err := active.run(ctx)
		if err != nil {
			return err
		}
		result, err = answer.Encode()
		return err
	})
	return result, err
}

func refusal(cause error) *protocol.Result { return &protocol.Result{Refusal: cause.Error()} }

// currentReaders returns the readers for a new batch. Batches in progress keep the ones that they began with.
func (p *Processor) currentReaders() *profileReaders {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.readers == nil || p.readers.full() {
		p.readers = newProfileReaders(p.options.Cache)
	}
	return p.readers
}
