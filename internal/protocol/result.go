package protocol

import (
	"encoding/binary"
	"errors"
	"fmt"

	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
	"lakesweep/internal/wire"
)

// Result is a worker's answer to one batch.
type Result struct {
	// Decoder is the worker's profile.DecoderVersion, which Encode fills in. The first release sends none.
	Decoder int `cbor:",omitempty"`
	// Compressed, which Encode sets, says so of the file kinds.
	Compressed bool `cbor:",omitempty"`
	// Crashed means that too many workers died holding the batch, so it was not tried again.
	Crashed bool `cbor:",omitempty"`
	// Refusal says why the batch could not be done at all.
	Refusal string `cbor:",omitempty"`

	// Fits, if set, means that the batch's profiles outgrew the worker's memory. It asks for
	// the files again, about this many at a time.
	Fits int `cbor:",omitempty"`

	// Cached counts the files found in the cache. Reads and Bytes are what reading the others took.
	Cached, Reads, Bytes int64
	// HasCache says that the worker has a cache, and CacheFault says what is wrong with it, if anything.
	HasCache   bool
	CacheFault string `cbor:",omitempty"`
	// Uncached counts the profiles that the cache did not take.
	Uncached int64 `cbor:",omitempty"`

	// Digests has an item for each file of a batch that reads rows, unless that was a search.
	Digests    []FileDigest `cbor:",omitempty"`
	Difference *Difference  `cbor:",omitempty"`

	// MayCompress repeats what the batch said.
	MayCompress bool `cbor:"-"`
	// FileKinds are what Pieces and Logs refer to by number.
	FileKinds []profile.FileKind `cbor:"-"`
	// Pieces has one item for each piece of the batch.
	Pieces []Observations `cbor:"-"`
	// Logs is what comparing the batch's pairs found.
	Logs Logs `cbor:"-"`
}

// fewKinds are not worth compressing.
const fewKinds = 8

// Encode packs the result.
func (r *Result) Encode() ([]byte, error) {
	r.Decoder = profile.DecoderVersion
	pack := PackFileKinds
	r.Compressed = r.MayCompress && len(r.FileKinds) > fewKinds
	if r.Compressed {
		pack = compressFileKinds
	}
	head, err := wire.Marshal(r)
	kinds := pack(r.FileKinds)
	size := len(head) + len(kinds) + len(r.Logs) + 3*binary.MaxVarintLen32
	for _, piece := range r.Pieces {
		size += len(piece) + binary.MaxVarintLen32
	}
	w := make(wire.Writer, 0, size)
	w.Bytes(head)
	w.Bytes(kinds)
	w.Bytes(r.Logs)
	for _, piece := range r.Pieces {
		w.Bytes(piece)
	}
	return w, err
}

// DecodeResult unpacks a result, and takes its shapes from a pool. The result
// refers to data, which must not change afterwards.
func DecodeResult(data []byte, pool *shape.Pool) (*Result, error) {
	r := wire.Read(data)
	result := &Result{}
	headErr := wire.Unmarshal(r.Bytes(), result)
	unpack := UnpackFileKinds
	if result.Compressed {
		unpack = decompressFileKinds
	}
	kinds, kindsErr := unpack(r.Bytes(), pool)
	result.FileKinds = kinds
	result.Logs = r.Bytes()
	for r.More() {
		result.Pieces = append(result.Pieces, r.Bytes())
	}
	if err := errors.Join(headErr, kindsErr, r.Err()); err != nil {
		return nil, fmt.Errorf("reading a worker's result: %w", err)
	}
	return result, nil
}
