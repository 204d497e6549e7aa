// Package avro reads an Avro container file's shape from its header, and its values from its blocks.
package avro

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"math"
	"sync"

	"lakesweep/internal/column"
	"lakesweep/internal/format/avro/records"
	"lakesweep/internal/format/input"
	"lakesweep/internal/format/pieces"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
	"lakesweep/internal/shape/avroschema"
)

const (
	magic      = "Obj\x01"
	markerSize = 16
)

// Sniff reports whether a file's first bytes are those of an Avro container.
func Sniff(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }

var errCutShort = profile.Truncated.Errorf(
	"the Avro file does not end with its sync marker: it was cut short, or is still being written")

// Read returns the profile of an Avro file. Counting its rows visits every block, so
// they are known only if the request asks for that, or the head holds the whole file.
func Read(f *input.File, shapes *shape.Pool, req profile.Request) (profile.Profile, error) {
	head, err := f.Head()
	if err != nil {
		return profile.Profile{}, err
	}
	h, err := readHeader(f, head, shapes)
	if err != nil {
		return profile.Profile{}, err
	}
	p := profile.Profile{FileKind: h.kind}
	switch {
	case h.size == f.Size: // The file has no blocks, and so no rows.
	case int64(len(head)) == f.Size || req.Count:
		p.Rows, err = countRows(f, &h)
	default:
		p.Rows, err = profile.UnknownRows, checkEnd(f, h.marker[:])
	}
	if err != nil {
		return profile.Profile{}, err
	}
	return p, nil
}

// Schema returns the JSON of the schema that a file was written with.
func Schema(f *input.File) ([]byte, error) {
	head, err := f.Head()
	if err != nil {
		return nil, err
	}
	h, err := readHeader(f, head, &shape.Pool{})
	return h.schema, err
}

// checkEnd looks for the marker that ends every block, which a file that was cut short lacks.
func checkEnd(f *input.File, marker []byte) error {
	tail, err := f.Tail(markerSize)
	if err == nil && !bytes.HasSuffix(tail, marker) {
		return errCutShort
	}
	return err
}

// Values opens a file's values.
func Values(f *input.File, _ profile.Request) (column.File, error) {
	readAll := func(picks []column.Pick, crew column.Crew, consume column.Consumer) error {
		return records.ReadRows(f, picks, crew, consume)
	}
	return column.Rowwise{Size: f.Size, ReadAll: readAll}, nil
}

const (
	// countingWindow is how much is read at once to count rows.
	countingWindow = 1 << 20
	// blockHead is the most that a block's count and size take.
	blockHead = 2 * binary.MaxVarintLen64
)

var errBlock = profile.Corrupt.Errorf(
	"an Avro block does not end where it says: part of the file is missing or damaged")

// countRows adds up what each block says that it holds. It jumps over what it has not read of a large block.
func countRows(f *input.File, h *header) (rows int64, err error) {
	if err := checkEnd(f, h.marker[:]); err != nil {
		return 0, err
	}
	release, err := f.Reserve(min(f.Size, countingWindow))
	if err != nil {
		return 0, err
	}
	defer release()
	// Each step takes the marker that ends the header or a block, and the head of the block after it.
	offset := h.size - markerSize
	stored := pieces.NewFetcher(f, offset, f.Size)
	defer stored.ReadAhead(pieces.AheadFor(f.Crew))()
	for in := bufio.NewReaderSize(stored, int(min(f.Size, countingWindow))); ; {
		window, err := in.Peek(int(min(markerSize+blockHead, f.Size-offset)))
		if err != nil {
			return 0, err
		}
		r := reader{rest: window}
		if !bytes.Equal(r.take(markerSize), h.marker[:]) {
			return 0, errBlock
		}
		if offset+markerSize == f.Size {
			return rows, nil
		}
		count, size := r.long(), r.long()
		head := int64(len(window) - len(r.rest))
		if r.err != nil || count < 0 || count > math.MaxInt64-rows || size < 0 || size > f.Size-offset-head-markerSize {
			return 0, errBlock
		}
		rows, offset = rows+count, offset+head+size
		passed, _ := in.Discard(int(min(head+size, int64(in.Buffered())))) // they are buffered
		if err := stored.Skip(head + size - int64(passed)); err != nil {
			return 0, err
		}
	}
}

// recent holds shapes by the hash of their schema's JSON. A lake has few, so most files need no parsing.
var recent = struct {
	sync.Mutex
	shapes map[[sha256.Size]byte]*shape.Shape
}{shapes: map[[sha256.Size]byte]*shape.Shape{}}

const (
	maxRecent     = 64
	maxRecentSize = 256 << 10
)

func shapeOf(text []byte) (*shape.Shape, error) {
	key := sha256.Sum256(text)
	recent.Lock()
	s := recent.shapes[key]
	recent.Unlock()
	if s != nil {
		return s, nil
	}
	s, err := parseShape(text)
	switch {
	case errors.Is(err, avroschema.ErrTooLarge):
		return nil, profile.TooLarge.Errorf("%v", err)
	case err != nil:
		return nil, profile.Corrupt.Errorf("the schema in the Avro header is not valid: %v", err)
	case len(s.Encoded()) <= maxRecentSize:
		recent.Lock()
		defer recent.Unlock()
		if len(recent.shapes) == maxRecent {
			clear(recent.shapes)
		}
		recent.shapes[key] = s
	}
	return s, nil
}

func parseShape(text []byte) (*shape.Shape, error) {
	schema, err := avroschema.Parse(text)
	if err != nil {
		return nil, err
	}
	layout, err := schema.Layout()
	if err != nil {
		return nil, err
	}
	return shape.New(layout), nil
}
