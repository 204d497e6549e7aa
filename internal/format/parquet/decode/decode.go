// Package decode reads the values of a Parquet file as columns. It has decoders of its own since
// this is the hot path of --check rows: arrow-go's copy each value out of its page and its dictionary.
package decode

import (
	"math"
	"slices"

	"lakesweep/internal/column"
	"lakesweep/internal/format/input"
	"lakesweep/internal/format/parquet/footer"
	"lakesweep/internal/format/parquet/schema"
)

// File implements column.File. Its parts are its row groups.
type File struct {
	input   *input.File
	schema  *schema.Schema
	dataEnd int64
	parts   []column.Part
	// chunks has, for each row group, a chunk for each leaf.
	chunks [][]chunk
	// Readers skip so many rows of their row group, and read at most so many.
	skip, most int64
}

// chunk is what it takes to decode a footer.Chunk.
type chunk struct {
	pages                footer.Span
	values, uncompressed int64
	codec                footer.Codec
	encrypted            bool
}

// Open returns the values of a file whose footer has been read.
func Open(f *input.File, ft *footer.Footer) (*File, error) {
	file := &File{input: f, schema: ft.Schema, dataEnd: ft.DataEnd, most: math.MaxInt64}
	err := ft.EachGroup(func(g *footer.Group) error {
		part := column.Part{Rows: g.Rows}
		chunks := make([]chunk, len(g.Chunks))
		for i := range g.Chunks {
			ch := &g.Chunks[i]
			chunks[i] = chunk{ch.Pages, ch.Values, ch.Uncompressed, ch.Codec, ch.Encrypted}
			part.Bytes += ch.Pages.Size
		}
		file.parts, file.chunks = append(file.parts, part), append(file.chunks, chunks)
		return nil
	})
	return file, err
}

// Parts implements column.File.
func (f *File) Parts() []column.Part { return slices.Clip(f.parts) }

// Read implements column.File.
func (f *File) Read(part int, picks []column.Pick, crew column.Crew, consume column.Consumer) (err error) {
	r := &reader{file: f, group: part, rowsLeft: f.parts[part].Rows, memory: memory{lease: f.input.Lease()}}
	defer r.close()
	if r.rowsLeft > 0 {
		err = r.open(picks)
	}
	if err != nil {
		return err
	}
	return consume(func(visit func(*column.Batch) error) (err error) {
		for rows := r.rowsLeft; r.rowsLeft > 0 && err == nil; {
			err = r.readBatch(rows - r.rowsLeft)
			if err == nil {
				err = visit(&r.batch)
			}
			if err == nil && r.mayShare(crew) {
				err = r.share(rows-r.rowsLeft, crew, consume, visit)
			}
		}
		if err != nil {
			return err
		}
		return r.checkEnd()
	})
}

func (r *reader) open(picks []column.Pick) error {
	if err := r.plan(picks); err != nil {
		return err
	}
	if err := r.openLeaves(); err != nil {
		return err
	}
	return r.narrow(r.file.skip, r.file.most)
}
