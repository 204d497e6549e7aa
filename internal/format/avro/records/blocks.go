package records

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"

	"lakesweep/internal/column"
	"lakesweep/internal/format/input"
	"lakesweep/internal/format/pieces"
)

// ReadRows reads each of a file's records as a row.
func ReadRows(data *input.File, picks []column.Pick, crew column.Crew, consume column.Consumer) error {
	batch := column.RowMemory(int(min(16*data.Size, math.MaxInt32)), column.BatchBytes)
	usual := batch + usualBlock + min(data.Size, 2*readSize)
	release, err := data.Reserve(readSize + usual)
	if err != nil {
		return err
	}
	defer release()
	stored := pieces.NewFetcher(data, 0, data.Size)
	f, err := Open(stored)
	if err != nil {
		return err
	}
	defer spareBuffers.Put(f.buffers)
	head, _ := f.in.Peek(f.in.Buffered()) // they are buffered
	var rows int64
	source := pieces.Source{Head: head, Ended: stored.Ended(), Stored: stored, Prepaid: usual}
	return source.Read(crew, func(lane *pieces.Lane) error {
		row, err := planRow(f.Schema, picks)
		if err != nil {
			return err
		}
		r := &blockReader{file: f, rows: &rows, lane: lane, row: row, batchMemory: batch}
		return consume(func(visit func(*column.Batch) error) error {
			r.builder.Columns, r.builder.Visit = row.vector.Fields, visit
			return lane.Run(r)
		})
	})
}

// blockReader implements pieces.Decoder.
type blockReader struct {
	file *File
	// rows counts the records that all goroutines have framed.
	rows *int64
	lane *pieces.Lane
	// found holds the blocks of the latest text.
	found []storedBlock

	row         *step
	builder     column.Builder
	expanded    []byte
	batchMemory int64
}

type storedBlock struct {
	count int64
	bytes []byte
}

// Prepare implements pieces.Decoder. A block states its size, so framing takes too little time to be worth a guess.
func (*blockReader) Prepare([]byte, bool) {}

// Frame implements pieces.Decoder.
func (r *blockReader) Frame(text []byte, last bool, _ int) (used int, err error) {
	r.found, r.builder.First = r.found[:0], *r.rows
	for marker := r.file.marker[:]; used < len(text); {
		count, n := binary.Varint(text[used:])
		size, m := binary.Varint(text[used+max(n, 0):])
		start := used + n + m
		isWhole := n > 0 && m > 0 && size <= int64(len(text)-start-len(marker))
		switch {
		case n < 0 || m < 0 || size < 0 || count < 0 || count > MaxBlock:
			return used, errDamaged
		case size > MaxBlock:
			return used, errHuge
		case !isWhole && last:
			return used, explainEnd(io.EOF, "a block")
		case !isWhole:
			return used, nil
		case !bytes.HasPrefix(text[start+int(size):], marker):
			return used, errDamaged
		}
		r.found = append(r.found, storedBlock{count, text[start:][:size]})
		*r.rows += count
		used = start + int(size) + len(marker)
	}
	return used, nil
}

// Decode implements pieces.Decoder.
func (r *blockReader) Decode() error {
	if err := r.need(len(r.expanded)); err != nil {
		return err
	}
	for _, stored := range r.found {
		block, err := r.file.expand(&r.expanded, stored.bytes, r.need)
		if err == nil {
			err = eachRecord(block, stored.count, r.addRow)
		}
		if err != nil {
			return err
		}
	}
	return r.builder.Flush()
}

// need waits for the memory of a batch, and of an expanded block of this size.
func (r *blockReader) need(expanded int) error { return r.lane.Need(r.batchMemory + int64(expanded)) }

func (r *blockReader) addRow(d *Decoder) error {
	size := len(d.rest)
	r.row.readRow(d)
	size -= len(d.rest)
	if d.err != nil {
		return d.err
	}
	if size > column.BatchBytes {
		r.batchMemory = max(r.batchMemory, column.RowMemory(math.MaxInt32, size))
		if err := r.need(len(r.expanded)); err != nil {
			return err
		}
	}
	return r.builder.EndRow(size)
}
