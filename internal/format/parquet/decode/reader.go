package decode

import (
	"errors"

	"lakesweep/internal/column"
	"lakesweep/internal/format/parquet/footer"
	"lakesweep/internal/format/parquet/schema"
	"lakesweep/internal/profile"
)

const (
	// A batch has fewer rows than usual if they would, on average, take more bytes or values than these.
	batchBytes  = 4 << 20
	batchValues = 1 << 18
	// bytesPerValue is what a value of a batch takes, in its vector and in the buffers that hash it.
	bytesPerValue = 80
	// bytesPerCopy is what it takes in a copy of the vector, beside its own bytes.
	bytesPerCopy = 10
	// leastShared is how many pieces' worth of pages make a row group large.
	leastShared = 16
	// windowBytes is how much of a row group is read at once, over all its columns.
	windowBytes = 16 << 20
	leastWindow = 32 << 10
	// usualPage is what most writers let a page or a dictionary grow to.
	usualPage = 1 << 20
	// overhang allows for parquet-mr before 1.2.9, which left the dictionary's header out of a chunk's size.
	overhang = 100
)

// reader reads one row group.
type reader struct {
	file      *File
	group     int
	rowsLeft  int64
	batchRows int64
	// batchSize is about what a copy of a batch takes, and consumerMemory what it takes to hash them.
	batchSize, consumerMemory int64
	// isLarge means that several goroutines would read it sooner.
	isLarge bool
	// stopsEarly means that the row group goes on after the last row that is wanted.
	stopsEarly bool
	memory     memory

	columns []node
	leaves  []*leaf
	batch   column.Batch
}

// damage is what is wrong with a chunk, as the end of a sentence. It never quotes a value.
type damage string

func (d damage) Error() string { return string(d) }

// unsupported is why a chunk that may be sound cannot be read.
type unsupported string

func (u unsupported) Error() string { return string(u) }

// blame names the chunk in an error of its decoding. The store's errors stay as they are.
func (r *reader) blame(l *leaf, err error) error {
	const format = "column %s of row group %d %v"
	if _, is := errors.AsType[damage](err); is {
		return profile.Corrupt.Errorf(format, schema.Quote(l.Path), r.group, err)
	}
	if _, is := errors.AsType[unsupported](err); is {
		return profile.Unsupported.Errorf(format, schema.Quote(l.Path), r.group, err)
	}
	return err
}

// openLeaves sizes the batches, and gives each leaf its way to its pages.
func (r *reader) openLeaves() error {
	var stored, expanded, values, need int64
	all := footer.Span{Offset: r.file.dataEnd}
	var end int64
	for _, l := range r.leaves {
		if err := l.open(r.file); err != nil {
			return r.blame(l, err)
		}
		stored += l.chunk.pages.Size
		expanded += max(l.chunk.uncompressed, l.chunk.pages.Size)
		values += l.chunk.values
		need += 2 * min(l.chunk.uncompressed, usualPage)
		all.Offset, end = min(all.Offset, l.pages.at), max(end, l.pages.end)
	}
	all.Size = max(end-all.Offset, 0)
	r.batchRows = min(column.BatchRows, batchBytes/(expanded/r.rowsLeft+1), batchValues/(values/r.rowsLeft+1))
	r.batchRows = max(r.batchRows, 1)
	forBatch := bytesPerValue * min(values, r.batchRows*(values/r.rowsLeft+1))
	r.batchSize = forBatch/bytesPerValue*bytesPerCopy + r.batchRows*(expanded/r.rowsLeft+1)
	r.consumerMemory, r.isLarge = forBatch+need, expanded > leastShared*int64(r.file.input.PieceSize)

	// Only a page's header tells its size, so this is a guess.
	if err := r.memory.lease.Expect(forBatch + need + 2*min(all.Size, windowBytes)); err != nil {
		return err
	}
	if err := r.memory.Charge(forBatch); err != nil {
		return err
	}
	if all.Size <= windowBytes {
		return r.readAtOnce(all)
	}
	for _, l := range r.leaves {
		share := float64(l.chunk.pages.Size) / float64(stored)
		l.pages.readAhead = max(int64(share*windowBytes), leastWindow)
	}
	return nil
}

// readAtOnce spares a small row group a request for each column.
func (r *reader) readAtOnce(all footer.Span) error {
	var data []byte
	if err := r.memory.resize(&data, all.Size); err != nil || all.Size == 0 {
		return err
	}
	if _, err := r.file.input.ReadAt(data, all.Offset); err != nil {
		return err
	}
	for _, l := range r.leaves {
		l.pages.window = data[l.pages.at-all.Offset : l.pages.end-all.Offset]
	}
	return nil
}

// readBatch reads the next rows, the first of which has this number.
func (r *reader) readBatch(first int64) error {
	rows := int(min(r.rowsLeft, r.batchRows))
	r.rowsLeft -= int64(rows)
	r.batch.First, r.batch.Rows = first, rows
	for i := range r.columns {
		if err := r.readColumn(i, rows); err != nil {
			return err
		}
	}
	return nil
}

// readColumn fills one vector of the batch. Other columns may be read meanwhile.
func (r *reader) readColumn(i, rows int) error {
	for _, l := range r.columns[i].leaves {
		if err := l.readRows(rows); err != nil {
			return r.blame(l, err)
		}
	}
	if l := r.columns[i].assemble(&r.batch.Columns[i], rows); l != nil {
		return r.blame(l, damage("has levels that do not fit its lists, or those of its siblings"))
	}
	return nil
}

func (r *reader) checkEnd() error {
	for _, l := range r.leaves {
		if !r.stopsEarly && (l.chunkLeft > 0 || l.pageLeft > 0 || len(l.ahead) > 0) {
			return r.blame(l, damage("has more rows than its row group"))
		}
	}
	return nil
}

func (r *reader) close() {
	for _, l := range r.leaves {
		l.close()
	}
	r.memory.close()
}
