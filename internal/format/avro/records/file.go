// Package records reads the records of an Avro container file as a stream: for the logs of
// tables, and as columns for --check rows.
//
// An Iceberg sweep decodes one record for each data file. twmb/avro took 4 µs for one, and 0.4 ms for each
// manifest's header, which together can exceed the cost of the file's own footer.
package records

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"sync"

	"lakesweep/internal/format/codec"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape/avroschema"
	"lakesweep/internal/words"
)

const (
	// Magic is how a container file starts.
	Magic = "Obj\x01"
	// MaxBlock is the size of the largest block that is read, whether stored or expanded.
	MaxBlock = 64 << 20

	maxHeaderEntries = 1000
	// readSize is how much is asked of a store at once.
	readSize = 1 << 20
	// usualBlock is room for the blocks of most writers.
	usualBlock = 128 << 10
)

var (
	codecs = map[string]codec.Block{
		"": codec.None, "null": codec.None, "deflate": codec.Deflate, "snappy": codec.Snappy, "zstandard": codec.Zstd,
		"bzip2": codec.Bzip2, "xz": codec.XZ,
	}

	errDamaged = profile.Corrupt.Errorf("an Avro block does not hold what it says: part of the file is damaged")
	errHuge    = profile.TooLarge.Errorf("an Avro block is larger than %s", words.Bytes(MaxBlock))
)

// File is a container file whose header has been read.
// Its errors are *profile.Unreadable, but for those of the underlying reader and of callbacks.
type File struct {
	Schema *avroschema.Schema
	// Metadata holds the header's entries.
	Metadata map[string]string

	*buffers
	codec  codec.Block
	marker [16]byte
}

// buffers are used again, since a table may have thousands of small files in its log.
type buffers struct {
	in               *bufio.Reader
	stored, expanded []byte
}

var spareBuffers = sync.Pool{New: func() any { return &buffers{in: bufio.NewReaderSize(nil, readSize)} }}

// Open reads a file's header.
func Open(r io.Reader) (*File, error) {
	f := &File{Metadata: map[string]string{}, buffers: spareBuffers.Get().(*buffers)}
	f.in.Reset(r)
	if err := f.readHeader(); err != nil {
		return nil, explainEnd(err, "its header")
	}
	name := f.Metadata["avro.codec"]
	var known bool
	f.codec, known = codecs[name]
	if !known {
		return nil, profile.Unsupported.Errorf("the Avro file is compressed with %q", words.Clip(name, 40))
	}
	var err error
	f.Schema, err = schemaOf(f.Metadata["avro.schema"])
	return f, err
}

func (f *File) readHeader() error {
	magic, err := f.read(int64(len(Magic)))
	if err != nil {
		return err
	}
	if string(magic) != Magic {
		return profile.Corrupt.Errorf("the file does not start as Avro does")
	}
	for entries := int64(0); ; {
		count, err := f.long()
		if count < 0 {
			count = -count
			_, err = f.long() // the size in bytes
		}
		if err != nil {
			return err
		}
		if count == 0 {
			_, err = io.ReadFull(f.in, f.marker[:])
			return err
		}
		entries += min(count, maxHeaderEntries+1)
		if count < 0 || entries > maxHeaderEntries {
			return profile.Corrupt.Errorf("the Avro header does not parse")
		}
		if err := f.readMetadata(count); err != nil {
			return err
		}
	}
}

func (f *File) readMetadata(count int64) error {
	for range count {
		key, err := f.sized()
		if err != nil {
			return err
		}
		name := string(key)
		value, err := f.sized()
		if err != nil {
			return err
		}
		f.Metadata[name] = string(value)
	}
	return nil
}

// Each calls visit for every record, which must read or skip the whole of it. The file cannot be used afterwards.
func (f *File) Each(visit func(*Decoder) error) error {
	defer spareBuffers.Put(f.buffers)
	for {
		if _, err := f.in.Peek(1); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		count, block, err := f.nextBlock()
		if err != nil {
			return explainEnd(err, "a block")
		}
		if err := eachRecord(block, count, visit); err != nil {
			return err
		}
	}
}

// eachRecord visits an expanded block, which says that it has so many.
func eachRecord(block []byte, count int64, visit func(*Decoder) error) error {
	if count < 0 || count > int64(len(block)) {
		return errDamaged
	}
	var d Decoder
	d.Reset(block)
	for range count {
		// Damage may be what the visitor stumbled on, so it comes first.
		if err := visit(&d); d.Err() != nil {
			return d.Err()
		} else if err != nil {
			return err
		}
	}
	if len(d.rest) > 0 {
		return errDamaged
	}
	return nil
}

func (f *File) nextBlock() (count int64, block []byte, err error) {
	count, err = f.long()
	if err != nil {
		return 0, nil, err
	}
	stored, err := f.sized()
	if err != nil {
		return 0, nil, err
	}
	marker, err := f.in.Peek(len(f.marker))
	if err != nil {
		return 0, nil, err
	}
	if !bytes.Equal(marker, f.marker[:]) {
		return 0, nil, errDamaged
	}
	_, _ = f.in.Discard(len(marker)) // Peek has buffered them
	block, err = f.expand(&f.expanded, stored, func(int) error { return nil })
	return count, block, err
}

// expand decompresses a block. Blocks do not state their expanded size, so the buffer grows until one fits.
// Reserve is told first how large it is to be.
func (f *File) expand(buffer *[]byte, stored []byte, reserve func(size int) error) ([]byte, error) {
	if f.codec == codec.None {
		return stored, nil
	}
	var checksum []byte
	if f.codec == codec.Snappy {
		end := max(len(stored)-crc32.Size, 0)
		stored, checksum = stored[:end], stored[end:]
	}
	for size := max(len(*buffer), usualBlock); ; size = min(4*size, MaxBlock) {
		if size > len(*buffer) {
			if err := reserve(size); err != nil {
				return nil, err
			}
			*buffer = make([]byte, size)
		}
		n, err := f.codec.Expand(*buffer, stored)
		switch {
		case errors.Is(err, codec.ErrOverflow) && size < MaxBlock:
			continue
		case errors.Is(err, codec.ErrOverflow):
			return nil, errHuge
		case err != nil, checksum != nil && !hasChecksum((*buffer)[:n], checksum):
			return nil, errDamaged
		}
		return (*buffer)[:n], nil
	}
}

func hasChecksum(data, checksum []byte) bool {
	return bytes.Equal(checksum, binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(data)))
}

func (f *File) long() (int64, error) {
	head, err := f.in.Peek(binary.MaxVarintLen64)
	value, n := binary.Varint(head)
	switch {
	case n == 0 && err != nil:
		return 0, err
	case n <= 0:
		return 0, errDamaged
	}
	_, _ = f.in.Discard(n) // Peek has buffered them
	return value, nil
}

// sized reads a length, and that many bytes. They last until the next call.
func (f *File) sized() ([]byte, error) {
	size, err := f.long()
	switch {
	case err != nil:
		return nil, err
	case size < 0:
		return nil, errDamaged
	case size > MaxBlock:
		return nil, errHuge
	}
	return f.read(size)
}

// read grows its buffer only as bytes arrive, so that a false length costs no memory.
func (f *File) read(size int64) ([]byte, error) {
	f.stored = f.stored[:0]
	for have := 0; have < int(size); have = len(f.stored) {
		more := min(int(size)-have, max(have, usualBlock))
		f.stored = slices.Grow(f.stored, more)[:have+more]
		if _, err := io.ReadFull(f.in, f.stored[have:]); err != nil {
			return nil, err
		}
	}
	return f.stored, nil
}

func explainEnd(err error, within string) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return profile.Truncated.Errorf("the Avro file ends within %s", within)
	}
	return err
}
