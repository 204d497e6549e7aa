// Package protocol defines the messages between a coordinator and its workers:
// a Batch of files to read, and the Result of reading them.
package protocol

import (
	"errors"
	"fmt"

	"lakesweep/internal/policy"
	"lakesweep/internal/profile"
	"lakesweep/internal/shape"
	"lakesweep/internal/wire"
)

// Protocol is the version of these messages. It is part of every NATS subject, so a
// worker never sees a batch of another version. Within a version, fields may only be added.
const Protocol = 1

// Task is what a worker is to do with a batch's files.
type Task uint8

// The tasks.
const (
	// Read profiles each file, and compares the batch's pairs.
	Read Task = iota
	// Warm only fills the cache.
	Warm
	// AskDuckDB shows each file to DuckDB, and returns what it disagrees with as flaws.
	AskDuckDB
	// ReadRows digests each file's rows, or searches a pair's, as Batch.Rows says.
	ReadRows
)

// Job is what a run's batches have in common. It holds no secret.
type Job struct {
	Task      Task
	Request   profile.Request
	Tolerance policy.Tolerance
	// Trace holds the W3C headers that link a worker's spans to the coordinator's.
	Trace map[string]string `cbor:",omitempty"`
}

// RequestFor returns what to observe in one folder. The pages of a cutover's
// source are not checked, since its flaws are no fault of the rewrite.
func (j *Job) RequestFor(source bool, declared shape.Format) profile.Request {
	request := j.Request
	request.Pages = request.Pages && !source
	request.Format = declared
	return request
}

// Batch is the unit of work: some folders' files, which one worker reads.
type Batch struct {
	Job
	Rows *RowWork `cbor:",omitempty"`
	// Suspect marks half of a batch that crashed a worker.
	Suspect bool
	// Divisible lets a worker answer with Result.Fits.
	Divisible bool `cbor:",omitempty"`
	// MayCompress lets it answer with Result.Compressed.
	MayCompress bool `cbor:",omitempty"`
	// Schemas holds the packed projection.Schema of each table with a log that has files in the batch.
	Schemas [][]byte `cbor:",omitempty"`
	Pairs   []Pair
	Pieces  []Piece `cbor:"-"`
}

// ReadsData reports whether the batch goes past its files' footers.
func (b *Batch) ReadsData() bool { return b.Rows != nil || b.Request.ReadsData() }

// Piece is some of one partition's files. A partition's pieces are adjacent.
type Piece struct {
	// Partition is the coordinator's number for it.
	Partition int
	Source    bool
	// Path and KeyPath are set only if the piece belongs to a pair.
	Path, KeyPath string
	Folder        PackedListing
}

// Pair is one comparison of a cutover. Pieces[First:End] hold all the files of both its sides.
type Pair struct {
	_          struct{} `cbor:",toarray"`
	First, End int
	Table      string
	Keys       []string
	Access     *shape.Access
}

// Encode packs the batch.
func (b *Batch) Encode() ([]byte, error) {
	// Pieces are packed by hand after the rest, since they are nearly all of the bytes.
	head, err := wire.Marshal(b)
	size := len(head)
	for i := range b.Pieces {
		size += len(b.Pieces[i].Folder) + 2*len(b.Pieces[i].Path) + 16
	}
	w := make(wire.Writer, 0, size)
	w.Bytes(head)
	for i := range b.Pieces {
		piece := &b.Pieces[i]
		w.Int(int64(piece.Partition))
		w.Bool(piece.Source)
		w.Text(piece.Path)
		w.Text(piece.KeyPath)
		w.Bytes(piece.Folder)
	}
	return w, err
}

// Decode unpacks a batch. The batch refers to data, which must not change afterwards.
func Decode(data []byte) (*Batch, error) {
	r := wire.Read(data)
	b := &Batch{}
	err := wire.Unmarshal(r.Bytes(), b)
	for r.More() {
		b.Pieces = append(b.Pieces, Piece{
			Partition: int(r.Int()),
			Source:    r.Bool(),
			Path:      r.Text(),
			KeyPath:   r.Text(),
			Folder:    r.Bytes(),
		})
	}
	for _, pair := range b.Pairs {
		if pair.First < 0 || pair.First >= pair.End || pair.End > len(b.Pieces) {
			r.Fail()
		}
	}
	if err := errors.Join(err, r.Err()); err != nil {
		return nil, fmt.Errorf("reading a batch: %w", err)
	}
	return b, nil
}
