package pieces

import (
	"errors"
	"io"
	"sync"

	"lakesweep/internal/format/input"
)

// piece is some bytes of a file.
type piece struct {
	bytes []byte
	last  bool
	// buffer, if it has one, has so much room before the bytes. That spares copying them after a leftover.
	buffer *[]byte
	room   int
	// arrive, unless it is nil, returns once the bytes are there or err is set.
	arrive func()
	err    error
	// broken is why a stream has no more after the bytes. A fault among those comes first.
	broken error
}

var buffers sync.Pool

func bufferMemory(f *input.File) int64 { return int64(f.PieceSize + f.PieceSize/8) }

func newPiece(f *input.File, size int) *piece {
	p := &piece{room: f.PieceSize / 8}
	p.buffer, _ = buffers.Get().(*[]byte)
	if p.buffer == nil || int64(len(*p.buffer)) != bufferMemory(f) {
		p.buffer = new(make([]byte, bufferMemory(f)))
	}
	p.bytes = (*p.buffer)[p.room:][:size]
	return p
}

// fill reads a piece from a stream.
func fill(f *input.File, from io.Reader) *piece {
	p, size := newPiece(f, f.PieceSize), 0
	for size < len(p.bytes) && !p.last && p.broken == nil {
		n, err := from.Read(p.bytes[size:])
		size, p.last = size+n, errors.Is(err, io.EOF)
		if !p.last {
			p.broken = err
		}
	}
	p.bytes = p.bytes[:size]
	return p
}

func (p *piece) await() error {
	if p.arrive != nil {
		p.arrive()
		p.arrive = nil
	}
	return p.err
}

// after returns the bytes with a leftover before them, if there is room for that.
func (p *piece) after(leftover []byte) (text []byte, fits bool) {
	if len(leftover) == 0 || len(leftover) > p.room {
		return p.bytes, len(leftover) == 0
	}
	text = (*p.buffer)[p.room-len(leftover) : p.room+len(p.bytes)]
	copy(text, leftover)
	return text, true
}

func (p *piece) free() {
	if p.buffer != nil {
		buffers.Put(p.buffer)
	}
}
