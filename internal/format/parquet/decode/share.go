package decode

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"lakesweep/internal/column"
	"lakesweep/internal/format/input"
	"lakesweep/internal/format/pieces"
)

const (
	// mostStrands bounds the time that choosing a task takes in a wide table.
	mostStrands = 32
	// A stretch has about a piece's bytes, in at most so many batches.
	mostInStretch = 32
	mostStretches = 16
)

// sharing spreads what is left of one row group over a crew, and fetches no byte twice. Its columns are
// dealt into strands. Each strand is decoded in order, by whoever is free, into a ring of stretches of rows.
// A stretch that has every strand is shown to any one consumer.
type sharing struct {
	*reader
	crew    column.Crew
	consume column.Consumer
	helpers sync.WaitGroup
	// ring holds stretch i at i%len(ring). The first starts at this row, and all have so many rows between them.
	ring        [][]column.Batch
	first, rows int64

	mu      sync.Mutex
	changed sync.Cond
	strands []strand
	// So many stretches exist, and so many have been handed out. Those that are being shown are in showing.
	stretches, handedOut int64
	showing              []int64
	// lease covers the consumers' memory. Idle counts those that wait.
	lease           *input.Lease
	consumers, idle int
	// failed is the earliest failure of a strand, and stopped any other error.
	failed  failure
	stopped error
}

// strand is some columns, and how many stretches have them.
type strand struct {
	columns []int
	decoded int64
	isBusy  bool
}

// failure is an error in one column of the batch that starts at a row.
type failure struct {
	err    error
	row    int64
	column int
}

// precedes reports whether one goroutine would have met it before the other.
func (f failure) precedes(other failure) bool {
	return other.err == nil || cmp.Or(cmp.Compare(f.row, other.row), cmp.Compare(f.column, other.column)) < 0
}

// mayShare reports whether the rest of the row group is worth sharing now.
func (r *reader) mayShare(crew column.Crew) bool {
	return r.isLarge && r.rowsLeft > 0 && len(crew) < cap(crew)
}

// share reads the rest of the row group, from this row on. It does nothing if there is no memory for that.
func (r *reader) share(first int64, crew column.Crew, consume column.Consumer, visit func(*column.Batch) error) error {
	s := &sharing{reader: r, crew: crew, consume: consume, first: first, rows: r.rowsLeft, lease: r.file.input.Lease()}
	defer s.lease.Release()
	inStretch := min(max(int64(r.file.input.PieceSize)/r.batchSize, 1), mostInStretch)
	s.ring = make([][]column.Batch, min(2*cap(crew)+2, mostStretches))
	if !r.memory.allow(int64(len(s.ring)) * inStretch * r.batchSize) {
		return nil
	}
	for i := range s.ring {
		s.ring[i] = make([]column.Batch, inStretch)
		for k := range s.ring[i] {
			s.ring[i][k].Columns = make([]column.Vector, len(r.columns))
		}
	}
	s.changed.L, s.stretches = &s.mu, (s.rows-1)/(inStretch*r.batchRows)+1
	s.strands = make([]strand, min(len(r.columns), mostStrands))
	for i := range r.columns {
		s.strands[i%mostStrands].columns = append(s.strands[i%mostStrands].columns, i)
	}
	for _, l := range r.leaves {
		defer l.pages.fetchAhead()()
	}

	s.run(func() error { return s.work(visit) })
	s.helpers.Wait()
	r.rowsLeft = 0
	return cmp.Or(s.stopped, s.failed.err)
}

// fetchAhead has a large chunk's next bytes requested before they are needed, until stop is called.
func (p *pages) fetchAhead() (stop func()) {
	size := int64(p.file.PieceSize)
	if p.readAhead < size/4 {
		return func() {}
	}
	p.fetcher = pieces.NewFetcher(p.file, p.at+int64(len(p.window)), p.end)
	return p.fetcher.ReadAhead(int(2*p.readAhead/size) + 1)
}

func (s *sharing) run(work func() error) {
	var err error
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.stopped = cmp.Or(s.stopped, err)
		s.changed.Broadcast()
	}()
	defer input.QuarantineQuietly(&err)
	err = work()
}

// work does tasks until none is left.
func (s *sharing) work(visit func(*column.Batch) error) error {
	for {
		st, stretch, found := s.claim()
		switch {
		case !found:
			return nil
		case st != nil:
			s.decode(st, stretch)
		default:
			if err := s.show(stretch, visit); err != nil {
				return err
			}
		}
	}
}

// claim waits for a strand to decode a stretch of, or else for a stretch to show.
// Decoding comes first, since the slowest strand sets the pace.
func (s *sharing) claim() (st *strand, stretch int64, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.stopped == nil {
		room := s.handedOut + int64(len(s.ring))
		if len(s.showing) > 0 {
			room = s.showing[0] + int64(len(s.ring))
		}
		complete := int64(math.MaxInt64)
		for i := range s.strands {
			c := &s.strands[i]
			complete = min(complete, c.decoded)
			if !c.isBusy && c.decoded < min(room, s.stretches) && (st == nil || c.decoded < st.decoded) {
				st = c
			}
		}
		switch {
		case st != nil:
			st.isBusy = true
			s.recruit()
			return st, st.decoded, true
		case s.handedOut < complete && s.failed.err == nil:
			s.showing = append(s.showing, s.handedOut)
			s.handedOut++
			return nil, s.handedOut - 1, true
		case complete >= s.stretches:
			return nil, 0, false
		}
		s.idle++
		s.changed.Wait()
		s.idle--
	}
	return nil, 0, false
}

func (s *sharing) recruit() {
	if s.idle > 0 || s.consumers+1 >= cap(s.crew) || !s.lease.Try(int64(s.consumers+1)*s.consumerMemory) {
		return
	}
	if s.crew.Recruit(&s.helpers, func() { s.run(func() error { return s.consume(s.work) }) }) {
		s.consumers++
	}
}

// batchesOf returns a stretch's batches, and how many rows come before them.
func (s *sharing) batchesOf(stretch int64) (batches []column.Batch, before int64) {
	batches = s.ring[stretch%int64(len(s.ring))]
	before = stretch * int64(len(batches)) * s.batchRows
	return batches[:min(int64(len(batches)), (s.rows-before-1)/s.batchRows+1)], before
}

func (s *sharing) decode(st *strand, stretch int64) {
	f := s.fill(st, stretch)
	s.mu.Lock()
	defer s.mu.Unlock()
	st.decoded, st.isBusy = stretch+1, false
	if f.err != nil && f.precedes(s.failed) {
		// The other strands come as far, since one of them may fail earlier.
		s.failed, s.stretches = f, stretch+1
	}
	s.changed.Broadcast()
}

// fill copies a strand's next vectors into a stretch.
func (s *sharing) fill(st *strand, stretch int64) (f failure) {
	defer input.QuarantineQuietly(&f.err)
	batches, before := s.batchesOf(stretch)
	grown := 0
	for k := range batches {
		f.row = before + int64(k)*s.batchRows
		for _, f.column = range st.columns {
			f.err = s.readColumn(f.column, int(min(s.batchRows, s.rows-f.row)))
			if f.err != nil {
				return f
			}
			grown += batches[k].Columns[f.column].CopyFrom(&s.batch.Columns[f.column])
		}
	}
	f.err = s.memory.Charge(int64(grown))
	return f
}

func (s *sharing) show(stretch int64, visit func(*column.Batch) error) error {
	batches, row := s.batchesOf(stretch)
	for k := range batches {
		b := &batches[k]
		b.First, b.Rows = s.first+row, int(min(s.batchRows, s.rows-row))
		if err := visit(b); err != nil {
			return err
		}
		row += s.batchRows
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.showing = slices.DeleteFunc(s.showing, func(shown int64) bool { return shown == stretch })
	s.changed.Broadcast()
	return nil
}
