package pieces

import (
	"io"
	"sync/atomic"
	"time"

	"lakesweep/internal/column"
	"lakesweep/internal/format/input"
)

const (
	// A read that takes longer than slowRead was waiting for a bucket or a cold disk.
	slowRead = 5 * time.Millisecond
	// A request to a bucket takes several times as long as decoding its bytes, so a core needs several.
	aheadPerCore, mostAhead = 8, 64
)

// AheadFor returns how many pieces may be under way for a crew.
func AheadFor(crew column.Crew) int { return min(aheadPerCore*cap(crew), mostAhead) }

// Fetcher reads some bytes of a file in order, each once.
type Fetcher struct {
	file *input.File
	// The bytes from offset to end have not been asked for.
	offset, end int64

	// ahead holds the pieces that have been asked for. It may have depth of them, and depth may grow to most.
	ahead       []*piece
	depth, most int
	lease       *input.Lease
	// lagged means that a piece had to be waited for.
	lagged atomic.Bool
	// current is the piece that Read is handing out.
	current *piece
}

// NewFetcher returns a fetcher of a file's bytes from one offset up to another.
func NewFetcher(f *input.File, offset, end int64) *Fetcher {
	return &Fetcher{file: f, offset: offset, end: end}
}

// Ended reports whether it has asked for all its bytes.
func (f *Fetcher) Ended() bool { return f.offset >= f.end }

// ReadAhead lets up to so many pieces be under way: as many as it takes to hide a slow store, and as there
// is memory for. Stop waits for them, and nothing can be read after it. Until then, do not call Reserve.
func (f *Fetcher) ReadAhead(most int) (stop func()) {
	f.most, f.lease = most, f.file.Lease()
	return func() {
		for _, p := range f.ahead {
			_ = p.await() // nobody needs the bytes
			p.free()
		}
		f.lease.Release()
	}
}

// deepen allows more requests under way if there were too few. One more buffer is for Read.
func (f *Fetcher) deepen() {
	depth := min(f.depth+f.depth/2+1, f.most)
	if f.lagged.Swap(false) && depth > f.depth && f.lease.Try(int64(depth+1)*bufferMemory(f.file)) {
		f.depth = depth
	}
}

// next returns the next piece. One that was not asked for ahead is read by whoever awaits it.
func (f *Fetcher) next() *piece {
	f.deepen()
	var p *piece
	if len(f.ahead) > 0 {
		p, f.ahead = f.ahead[0], f.ahead[1:]
	} else {
		p = f.plan()
	}
	for len(f.ahead) < f.depth && !f.Ended() {
		later, arrived := f.plan(), make(chan struct{})
		read := later.arrive
		later.arrive = func() { <-arrived }
		f.ahead = append(f.ahead, later)
		go func() {
			defer close(arrived)
			read()
		}()
	}
	arrive := p.arrive
	p.arrive = func() {
		defer f.noteLag(time.Now())
		arrive()
	}
	return p
}

func (f *Fetcher) noteLag(start time.Time) {
	if time.Since(start) > slowRead {
		f.lagged.Store(true)
	}
}

func (f *Fetcher) plan() *piece {
	offset := f.offset
	p := newPiece(f.file, int(min(int64(f.file.PieceSize), f.end-offset)))
	f.offset += int64(len(p.bytes))
	p.last = f.Ended()
	p.arrive = func() {
		defer input.QuarantinePanic(&p.err)
		if len(p.bytes) > 0 {
			_, p.err = f.file.ReadAt(p.bytes, offset)
		}
	}
	return p
}

// Read implements io.Reader.
func (f *Fetcher) Read(into []byte) (n int, err error) {
	f.deepen()
	if f.depth > 0 || f.hasAsked() {
		return f.takeAsked(into, len(into))
	}
	if f.Ended() {
		return 0, io.EOF
	}
	defer f.noteLag(time.Now())
	n, err = f.file.ReadAt(into[:min(int64(len(into)), f.end-f.offset)], f.offset)
	f.offset += int64(n)
	return n, err
}

// Skip passes over n bytes. One who skips whole pieces is better off without reading ahead.
func (f *Fetcher) Skip(n int64) error {
	if n > int64(f.file.PieceSize) {
		f.depth, f.most = 0, 0
	}
	for n > 0 && f.hasAsked() {
		skipped, err := f.takeAsked(nil, int(min(n, int64(f.file.PieceSize))))
		if err != nil {
			return err
		}
		n -= int64(skipped)
	}
	f.offset += n
	return nil
}

func (f *Fetcher) hasAsked() bool { return f.current != nil || len(f.ahead) > 0 }

// takeAsked moves past up to so many bytes of one piece, and copies as many of them as fit.
func (f *Fetcher) takeAsked(into []byte, most int) (n int, err error) {
	if !f.hasAsked() && f.Ended() {
		return 0, io.EOF
	}
	if f.current == nil {
		f.current = f.next()
	}
	p := f.current
	if err := p.await(); err != nil {
		return 0, err
	}
	n = min(most, len(p.bytes))
	copy(into, p.bytes[:n])
	p.bytes = p.bytes[n:]
	if len(p.bytes) == 0 {
		p.free()
		f.current = nil
	}
	return n, nil
}
