package spool

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
)

// DefaultMemory is enough that a lake of some 100,000 files never touches the disk.
const DefaultMemory = 16 << 20

// smallBuffer is as far as the buffer grows by steps. Past it, it takes its full size at once.
const smallBuffer = 256 << 10

// scratch is an append-only temporary file, whose last bytes are in memory.
type scratch struct {
	file *os.File
	// buffer holds what follows the flushed bytes.
	buffer  []byte
	flushed int64
	limit   int
	err     error
}

// Span is where some bytes lie in the spool. Its offset is in halves, so that it takes 12 bytes and not 16.
type Span struct{ high, low, size uint32 }

func spanOf(at, size int64) Span { return Span{uint32(at >> 32), uint32(at), uint32(size)} }

func (s Span) at() int64 { return int64(s.high)<<32 | int64(s.low) }

// Add keeps a copy of some bytes.
func (s *scratch) Add(data []byte) Span {
	if len(s.buffer) > 0 && len(s.buffer)+len(data) > s.room() && s.err == nil {
		s.flush()
	}
	// A small lake needs little of the buffer, and a large one should not copy it often.
	need := len(s.buffer) + len(data)
	if need > cap(s.buffer) && (need > smallBuffer || s.flushed > 0) {
		// Unlike slices.Grow, make leaves fresh pages untouched.
		s.buffer = append(make([]byte, 0, max(s.room(), need)), s.buffer...)
	}
	if uint64(len(data)) > math.MaxUint32 {
		s.Fail(errors.New("one record for the scratch file takes more than 4 GiB"))
		return Span{}
	}
	span := spanOf(s.flushed+int64(len(s.buffer)), int64(len(data)))
	s.buffer = append(s.buffer, data...)
	return span
}

// room is the buffer's size. Once there is a file, it need only hold the batches that are under way.
func (s *scratch) room() int {
	if s.flushed > 0 {
		return s.limit / 2
	}
	return s.limit
}

// Settle frees the buffer of a spool that has a file, once little more will be added.
func (s *scratch) Settle() {
	if s.flushed > 0 && s.err == nil {
		s.flush()
		s.limit = min(s.limit, smallBuffer)
	}
}

func (s *scratch) flush() {
	err := s.create()
	if err == nil {
		_, err = s.file.WriteAt(s.buffer, s.flushed)
	}
	if err != nil {
		s.Fail(fmt.Errorf("writing a scratch file (set TMPDIR to a folder with room): %w", err))
		return
	}
	s.flushed += int64(len(s.buffer))
	// The buffer is not reused, because Read has handed out parts of it.
	s.buffer = nil
}

func (s *scratch) create() error {
	if s.file != nil {
		return nil
	}
	file, err := os.CreateTemp("", "lakesweep-spool-")
	if err != nil {
		return err
	}
	s.file = file
	// Where an open file can be removed, a killed run leaves nothing behind.
	_ = os.Remove(file.Name())
	return nil
}

// Read returns bytes that must not be changed, or nil if they cannot be read.
func (s *scratch) Read(span Span) []byte {
	if start := span.at() - s.flushed; start >= 0 {
		end := start + int64(span.size)
		return s.buffer[start:end:end]
	}
	return s.readInto(nil, span)
}

// readInto reads flushed bytes, into the buffer if it has room.
func (s *scratch) readInto(buffer []byte, span Span) []byte {
	data := slices.Grow(buffer[:0], int(span.size))[:span.size]
	if _, err := s.file.ReadAt(data, span.at()); err != nil {
		s.Fail(fmt.Errorf("reading a scratch file: %w", err))
		return nil
	}
	return data
}

// Fail records that something in the spool is lost or damaged. The first error stays.
func (s *scratch) Fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// Err returns the first error, after which the run cannot pass.
func (s *scratch) Err() error { return s.err }

// Close removes the temporary file.
func (s *scratch) Close() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is needed any more
		_ = os.Remove(s.file.Name())
	}
}
