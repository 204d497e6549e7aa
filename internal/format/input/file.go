// Package input hands a format's reader the bytes of one file, within the
// worker's memory budget.
package input

import (
	"context"
	"io"

	"lakesweep/internal/column"
)

// headSize is how much of a file Head returns.
const headSize = unbudgetedSize

// File is one file at its listed version. It is for one goroutine, except for ReadAt.
type File struct {
	// Name is the file's name within its folder.
	Name string
	Size int64
	// Deleted is nil unless a table has deleted some of its rows, which checks that read values then skip.
	Deleted Positions
	// Crew may help to profile a file that has to be read whole.
	Crew column.Crew
	// PieceSize is how many bytes a goroutine takes at once of a file that several read. It changes no result.
	PieceSize int

	ctx    context.Context
	data   io.ReaderAt
	memory *Memory
	head   []byte
	tail   buffer
	// spareHeld is what ReserveMore has given it.
	spareHeld int64
}

// Positions is a set of rows, counted from the start of a file.
type Positions interface{ Contains(row uint64) bool }

// New returns a file whose bytes are in data. Close it to free its buffers.
func New(ctx context.Context, name string, size int64, data io.ReaderAt, memory *Memory) *File {
	return &File{Name: name, Size: size, PieceSize: 1 << 20, ctx: ctx, data: data, memory: memory}
}

// Context ends when the work is given up. Long loops that do not read should check it.
func (f *File) Context() context.Context { return f.ctx }

// Tail returns at least the file's last n bytes, or all of a shorter file. It
// reads only if it does not hold them yet, which invalidates earlier results.
func (f *File) Tail(n int64) ([]byte, error) {
	n = min(n, f.Size)
	if n <= int64(len(f.tail.bytes)) {
		return f.tail.bytes, nil
	}
	// Waiting for memory while holding some could deadlock the worker.
	f.Close()
	tail, err := f.memory.tails.take(f.ctx, n)
	if err != nil {
		return nil, err
	}
	if _, err := f.read(tail.bytes, f.Size-n); err != nil {
		f.memory.tails.giveBack(tail)
		return nil, err
	}
	f.tail = tail
	return tail.bytes, nil
}

// Head returns the file's first 64 KiB, or all of a shorter file, reading them once.
func (f *File) Head() ([]byte, error) {
	if f.head == nil {
		head := make([]byte, min(f.Size, headSize))
		if _, err := f.ReadAt(head, 0); err != nil && f.Size > 0 {
			return nil, err
		}
		f.head = head
	}
	return f.head, nil
}

// ReadAt implements io.ReaderAt, with no request for a range that the head or tail holds.
// Errors other than io.EOF come from the store; pass them on as they are.
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 || offset >= f.Size {
		return 0, io.EOF
	}
	want := p[:min(int64(len(p)), f.Size-offset)]
	tailStart := f.Size - int64(len(f.tail.bytes))
	switch {
	case offset >= tailStart:
		copy(want, f.tail.bytes[offset-tailStart:])
	case offset+int64(len(want)) <= int64(len(f.head)):
		copy(want, f.head[offset:])
	default:
		if n, err := f.read(want, offset); err != nil {
			return n, err
		}
	}
	if len(want) < len(p) {
		return len(want), io.EOF
	}
	return len(want), nil
}

func (f *File) read(p []byte, offset int64) (int, error) {
	n, err := f.data.ReadAt(p, offset)
	if n == len(p) && err == io.EOF {
		err = nil
	}
	return n, err
}

// Reserve waits until the worker can afford n more bytes for reading data.
// Reserve once for all that a step needs, and release before reserving again or
// calling Tail. ReserveMore is for what could not be foreseen.
func (f *File) Reserve(n int64) (release func(), err error) {
	held, err := f.memory.data.reserve(f.ctx, n)
	if err != nil {
		return nil, err
	}
	return func() { f.memory.data.free.Release(held) }, nil
}

// Close frees the tail.
func (f *File) Close() {
	f.memory.tails.giveBack(f.tail)
	f.tail = buffer{}
}
