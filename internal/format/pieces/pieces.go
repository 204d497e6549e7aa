// Package pieces reads a file of whole rows, such as Avro, JSON or CSV, on every core that is idle.
//
// The file is cut into pieces of one size, wherever that falls, and each goroutine takes the next. Where records
// start can be told only from what came before, so the pieces are framed in turn, each after what the last left
// over. While it waits for its turn, a goroutine guesses where its first record starts, and frames from there. In
// its turn it then has only to reach that place, and to see that the guess was right. A wrong guess costs
// time and nothing else, so the records and their numbers are those that one goroutine would find.
package pieces

import (
	"context"
	"io"
	"math"
	"sync"
	"sync/atomic"

	"lakesweep/internal/column"
	"lakesweep/internal/format/input"
)

// MaxRecord is the size of the largest record.
const MaxRecord = 64 << 20

// Decoder is one goroutine's way through its pieces. The bytes that it is given last until its Decode returns.
type Decoder interface {
	// Prepare may look at a piece before its turn. It must not touch what goroutines share.
	Prepare(piece []byte, last bool)
	// Frame finds the whole records in a text, and returns how many bytes it is done with. The others start the next
	// text. It is called in the file's order, on one goroutine at a time. The text ends with the
	// piece that Prepare has just seen, which starts at prepared, unless that is Unprepared.
	Frame(text []byte, last bool, prepared int) (used int, err error)
	// Decode does the rest with the records that Frame found. If both fail, its error counts, as the earlier.
	Decode() error
}

// Unprepared stands for the place of a piece that Prepare has not seen.
const Unprepared = -1

// Source is the bytes that are left of a file.
type Source struct {
	// Head has been read already, and Ended means that nothing follows it.
	Head  []byte
	Ended bool
	// Broken, if it is set, is why nothing does.
	Broken error
	// Stored has the rest. If that must be decompressed or transcoded, Decoded reads it from there.
	Stored  *Fetcher
	Decoded io.Reader
	// Prepaid is what the caller has reserved for its own goroutine's needs.
	Prepaid int64
}

// reading is what the goroutines of one source share.
type reading struct {
	file    *input.File
	crew    column.Crew
	work    func(*Lane) error
	helpers sync.WaitGroup
	// lanes counts the goroutines, and idle those that wait for another.
	lanes, idle atomic.Int32
	// overdraft is held by the one helper that may have more memory than is free.
	overdraft sync.Mutex

	taking sync.Mutex
	source Source
	taken  int64

	turns sync.Cond
	turn  int64
	// failed is the first piece that did, and err why.
	failed int64
	err    error

	// These belong to whoever has the turn. The leftover is framed again once it has so many bytes as wanted.
	leftover      []byte
	wanted        int
	leftoverLease *input.Lease
}

// Read calls work on this goroutine, and on each that joins from the crew. Each call should Run its lane.
// The error is that of the earliest piece to fail.
func (s Source) Read(crew column.Crew, work func(*Lane) error) error {
	file := s.Stored.file
	r := &reading{file: file, crew: crew, work: work, source: s, failed: math.MaxInt64, leftoverLease: file.Lease()}
	defer r.leftoverLease.Release()
	r.turns.L = &sync.Mutex{}
	defer s.Stored.ReadAhead(AheadFor(crew))()
	r.lanes.Store(1)
	r.run(&Lane{reading: r, lease: file.Lease(), prepaid: s.Prepaid})
	r.helpers.Wait()
	return r.err
}

func (r *reading) run(l *Lane) {
	var err error
	defer func() {
		if err != nil {
			r.fail(l.number, err)
		}
		l.close()
	}()
	defer input.QuarantineQuietly(&err)
	err = r.work(l)
}

// fail lets the earlier pieces finish, since one of them may fail too, and stops the later ones.
func (r *reading) fail(piece int64, err error) {
	r.turns.L.Lock()
	defer r.turns.L.Unlock()
	if piece <= r.failed {
		r.failed, r.err = piece, err
	}
	r.turns.Broadcast()
}

// standing reports whether it is a piece's turn, and whether an earlier one has failed.
func (r *reading) standing(piece int64) (isDue, isMoot bool) {
	r.turns.L.Lock()
	defer r.turns.L.Unlock()
	return r.turn == piece, r.failed < piece
}

// awaitTurn returns false if the turn will never come.
func (r *reading) awaitTurn(piece int64) bool {
	r.idle.Add(1)
	defer r.idle.Add(-1)
	r.turns.L.Lock()
	defer r.turns.L.Unlock()
	for r.turn != piece && r.failed > piece {
		r.turns.Wait()
	}
	return r.failed > piece
}

func (r *reading) passTurn() {
	r.turns.L.Lock()
	defer r.turns.L.Unlock()
	r.turn++
	r.turns.Broadcast()
}

// take gives a lane the next piece, which may still have to be fetched, or nil if there is none for it.
func (r *reading) take(l *Lane) (*piece, error) {
	r.idle.Add(1)
	r.taking.Lock()
	defer r.taking.Unlock()
	r.idle.Add(-1)
	s := &r.source
	if _, isMoot := r.standing(r.taken); isMoot || s.Ended && len(s.Head) == 0 && r.taken > 0 {
		return nil, nil
	}
	l.number = r.taken
	r.taken++
	if err := context.Cause(r.file.Context()); err != nil {
		return nil, err
	}
	if len(s.Head) > 0 || s.Ended {
		p := &piece{bytes: s.Head[:min(len(s.Head), r.file.PieceSize)]}
		s.Head = s.Head[len(p.bytes):]
		if s.Ended && len(s.Head) == 0 {
			p.last, p.broken = s.Broken == nil, s.Broken
		}
		return p, nil
	}
	// A helper came with the memory for this, so it never takes the overdraft before its turn.
	l.buffer = bufferMemory(r.file)
	if err := l.reserve(); err != nil {
		return nil, err
	}
	var p *piece
	if s.Decoded == nil {
		p = s.Stored.next()
	} else {
		p = fill(r.file, s.Decoded)
	}
	s.Ended = p.last || p.broken != nil
	return p, nil
}

// keep saves the start of a record that is not whole yet.
func (r *reading) keep(more []byte) error {
	if size := len(r.leftover) + len(more); size > cap(r.leftover) {
		if err := r.leftoverLease.Insist(int64(size + size/2)); err != nil {
			return err
		}
		r.leftover = append(make([]byte, 0, size+size/2), r.leftover...)
	}
	r.leftover = append(r.leftover, more...)
	return nil
}
