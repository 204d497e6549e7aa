// Package stream gives the readers of text formats a file as UTF-8, whatever
// its compression and encoding, and helps them to sample it.
package stream

import (
	"bytes"
	"context"
	"errors"
	"io"

	"lakesweep/internal/column"
	"lakesweep/internal/format/codec"
	"lakesweep/internal/format/input"
	"lakesweep/internal/format/pieces"
	"lakesweep/internal/textfile"
)

const (
	// ChunkSize is how much text a reader takes at once. A sample is spread over all of
	// a shorter file, and over the first chunk of one that cannot be read from the middle.
	ChunkSize = 2 << 20
	// MaxRecord is the size of the largest document or row.
	MaxRecord = pieces.MaxRecord

	// headSize is how much input.File has already read, to tell the file's format.
	headSize = 64 << 10
	// compressedReadSize is the size of each request for compressed bytes.
	compressedReadSize = 512 << 10
	// usualBuffers is what sampling a large text of short records takes.
	usualBuffers = surveySize + 2*windowsAtOnce*minWindow
	// encodingProbe is how many bytes it takes to recognise UTF-16.
	encodingProbe = 4
)

// Text is a file's text, read from its start.
type Text struct {
	// Codec names the compression, if there is any.
	Codec string
	// UTF16 means that the file is saved in UTF-16.
	UTF16 bool

	file *input.File
	// from gives the text, and stored the file's own bytes.
	from   io.Reader
	stored *pieces.Fetcher
	// remaining is how many more bytes from will give, or -1 if that is unknown.
	remaining int64
	// buffer[start:] is read and not yet discarded.
	buffer []byte
	start  int
	ended  bool
	// origin is the offset in the file at which the text starts, after any byte-order mark.
	origin int64

	// decompressor is nil for a plain file.
	decompressor *codec.Reader
	// codecMemory is what decompression needs, and bufferMemory what is reserved beside it.
	codecMemory, bufferMemory int64
	// releases give back each reservation.
	releases []func()
	leases   []*input.Lease
}

// Open decompresses a file, decodes it if it is UTF-16, and skips its byte-order mark.
// Close the text to free its memory.
func Open(f *input.File) (*Text, error) {
	head, err := f.Head()
	if err != nil {
		return nil, err
	}
	stored := pieces.NewFetcher(f, 0, f.Size)
	t := &Text{file: f, from: stored, stored: stored, remaining: f.Size}
	if err = t.decompress(head); err == nil {
		err = t.decode()
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Close frees the text's memory.
func (t *Text) Close() {
	if t.decompressor != nil {
		t.decompressor.Close()
	}
	for _, release := range t.releases {
		release()
	}
	for _, lease := range t.leases {
		lease.Release()
	}
	t.releases, t.leases = nil, nil
}

// Lease returns one that lasts until Close, for what a reader builds from the text. Insist on it only after a Peek.
func (t *Text) Lease() *input.Lease {
	t.leases = append(t.leases, t.file.Lease())
	return t.leases[len(t.leases)-1]
}

// Crew may help to profile the text.
func (t *Text) Crew() column.Crew { return t.file.Crew }

// Context ends when the work is given up.
func (t *Text) Context() context.Context { return t.file.Context() }

func (t *Text) decompress(head []byte) error {
	compression, found := codec.Detect(head)
	if !found {
		return nil
	}
	readSize := min(t.file.Size, compressedReadSize)
	t.Codec = compression.Name
	t.codecMemory = compression.Memory + readSize
	// The buffer is reserved now, since a reader that waited for it later would wait with its decoder full.
	if err := t.Reserve(ChunkSize); err != nil {
		return err
	}
	// The head is not requested from the store a second time.
	t.stored = pieces.NewFetcher(t.file, int64(len(head)), t.file.Size)
	decompressor, err := compression.Open(io.MultiReader(bytes.NewReader(head), t.stored), int(readSize))
	if err != nil {
		return err
	}
	t.decompressor = decompressor
	t.from, t.remaining = decompressor, -1
	return nil
}

// decode converts UTF-16 only. The other encodings have the same bytes for quotes,
// separators and digits, so they are scanned as they are, and can be read from the middle.
func (t *Text) decode() error {
	head, _, err := t.Head()
	if err != nil {
		return err
	}
	encoding := textfile.EncodingOf(head[:min(len(head), encodingProbe)])
	if encoding.IsUTF16() {
		t.UTF16 = true
		t.transcode(encoding)
		head, _, err = t.Head()
		if err != nil {
			return err
		}
	}
	t.start = len(head) - len(bytes.TrimLeft(head, textfile.ByteOrderMark))
	t.origin = int64(t.start)
	return nil
}

// Head peeks at as much of the text's start as needs no further request to the store.
func (t *Text) Head() (text []byte, last bool, err error) { return t.Peek(headSize - t.start) }

// Peek returns at least the next n bytes, or all that are left, and whether
// nothing follows them. They are valid until the next call.
func (t *Text) Peek(n int) (text []byte, last bool, err error) {
	if err := t.Context().Err(); err != nil {
		return nil, false, err
	}
	for len(t.buffer)-t.start < n && !t.ended {
		if err := t.fill(n); err != nil {
			return nil, false, err
		}
	}
	return t.buffer[t.start:], t.ended, nil
}

// fill reads until the buffer holds n bytes, or is as full as it may grow in one step.
func (t *Text) fill(n int) error {
	kept := t.buffer[t.start:]
	room := n
	if t.remaining >= 0 {
		room = int(min(int64(n), int64(len(kept))+t.remaining))
	} else if cap(t.buffer) < n {
		// Most compressed files are small, so the buffer grows in steps.
		room = min(n, max(4*len(kept), cap(t.buffer), 8<<10))
	}
	if room > cap(t.buffer) {
		if err := t.Reserve(int64(room)); err != nil {
			return err
		}
		t.buffer = make([]byte, room)
	}
	t.buffer = append(t.buffer[:0], kept...)
	t.start = 0
	for len(t.buffer) < room && !t.ended {
		got, err := t.from.Read(t.buffer[len(t.buffer):room])
		t.buffer = t.buffer[:len(t.buffer)+got]
		if t.remaining >= 0 {
			t.remaining -= int64(got)
		}
		t.ended = errors.Is(err, io.EOF)
		if err != nil && !t.ended {
			return err
		}
	}
	t.ended = t.ended || t.remaining == 0
	return nil
}

// Discard moves past n bytes that Peek returned.
func (t *Text) Discard(n int) { t.start += n }

// Reserve waits until the worker can afford buffers of n bytes in all.
func (t *Text) Reserve(n int64) error {
	if n <= t.bufferMemory || t.codecMemory+n <= headSize {
		return nil
	}
	reserve, need := t.file.ReserveMore, n-t.bufferMemory
	if len(t.releases) == 0 {
		// A look at the opening is usually followed by windows, so there is room for those too.
		n = max(n, min(t.file.Size, usualBuffers))
		reserve, need = t.file.Reserve, t.codecMemory+n
	}
	release, err := reserve(need)
	if err == nil {
		t.releases = append(t.releases, release)
		t.bufferMemory = n
	}
	return err
}

// Seekable returns the whole text for reading at any place, or nil if it is
// compressed or transcoded.
func (t *Text) Seekable() *io.SectionReader {
	if t.remaining < 0 {
		return nil
	}
	return io.NewSectionReader(t.file, t.origin, t.file.Size-t.origin)
}
